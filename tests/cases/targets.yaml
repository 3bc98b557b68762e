# What must happen to each problem in this folder. docs/testing.md explains the keys.
air_channel: {target: 1e-6}
boundary_layer: {target: 1e-9}
breather: {target: 1e-9}
burgers: {target: 1e-11}
call_option: {target: 1e-3, value: 0.6353099395463053, tier: tables}
checkerboard: {target: 1e-4, tier: tables, first_attempt: 1.7e-6}
clamped_plate: {target: 1e-9, first_attempt: 4.6e-16}
coated_wire: {target: 1e-9}
cooling_disc: {target: 1e-9, tier: tables, first_attempt: 2.8e-9}
diffusivity: {target: 0.014, infer: D, value: 1}
helmholtz: {target: 1e-9, first_attempt: 2.8e-14}
hot_edge: {target: 1e-9, first_attempt: 3.8e-14}
inclusions: {target: 1e-9, tier: tables, first_attempt: 4.6e-15}
kovasznay: {target: 1e-9}
l_shape: {target: 1e-9}
long_string: {target: 1e-9, tier: tables, first_attempt: 7.9e-15}
minimal_surface: {target: 1e-9, tier: tables, first_attempt: 1.0e-14}
mixed_edge: {target: 1e-9, first_attempt: 4.7e-7}
moving_shock: {target: 1e-9, tier: tables}
narrow_source: {target: 1.8e-7, first_attempt: 0.25 (unreliable)}
oscillator: {target: 1e-9, first_attempt: 1.0 (unreliable)}
outflow_layers: {target: 1e-9, tier: tables, first_attempt: 3.9e-10}
periodic_strip: {target: 1e-9}
plate_with_hole: {target: 1.1e-9, first_attempt: 1.4e-12}
poisson_10d: {target: 1e-7, tier: long, first_attempt: refused by the sampler}
poisson_5d: {target: 1e-7, tier: long, first_attempt: 9.6e-7}
quench: {target: 1e-9, first_attempt: 3.1e-3 (unreliable)}
robin_plate: {target: 1.5e-8}
schroedinger: {target: 1e-9, first_attempt: 5.5e-9}
skew_interface: {target: 1e-10, first_attempt: 6.1e-15}
solid_with_hole: {target: 1e-9, tier: long, first_attempt: 9.8e-13}
soliton: {target: 1e-9, tier: tables, first_attempt: 1.0e-13}
steel_beam: {target: 1e-9}
taylor_green: {target: 1e-7, tier: long, first_attempt: 2.4e-5}
thin_layer: {target: 1e-9, first_attempt: 3.3e-15}
travelling_front: {target: 1e-9, tier: tables, first_attempt: 1.3e-14}
two_materials: {target: 1e-9}
two_solitons: {target: 2.9e-9, tier: tables}
wave: {target: 1e-9}

# Steady parts in the plane. The first line of each expected.csv says where its values come from.
aquifer: {target: 1e-5, tol: 3e-6, floor: 1e-6, optimism: 3}
capacitor: {target: 1e-6, tol: 3e-7, floor: 1e-8, optimism: 3}
cavity: {target: 1e-5, tol: 3e-6, floor: 3e-6, optimism: 3, tier: tables}
cook: {target: 1e-6, tol: 3e-7, floor: 1e-7, optimism: 3}
cylinder: {target: 1e-5, tol: 3e-6, floor: 1e-6, optimism: 3, tier: tables}
disc_heater: {target: 1e-6, tol: 3e-7, floor: 1e-8, optimism: 3,
  spots: [{at: [0, 0.02], formula: u, value: 75.394832, within: 1e-3}]}
elliptic_membrane: {target: 1e-7, tol: 3e-8, floor: 1e-9, optimism: 3,
  spots: [{at: [2, 0], formula: 'stress[1, 1]', value: 92.658, within: 1e-2}]}
heat_sink: {target: 1e-6, tol: 3e-7, floor: 2e-7, optimism: 3}
hundred_holes: {target: 1e-5, tol: 3e-6, floor: 1e-6, optimism: 3, tier: tables}
l_frame: {target: 1e-6, tol: 3e-7, floor: 5e-7, optimism: 3}
laser_spot: {target: 1e-7, tol: 3e-8, floor: 1e-12, optimism: 3}
petal_rod: {target: 1e-7, tol: 3e-8, floor: 1e-8, optimism: 3}
thermal_bridge: {target: 1e-6, tol: 3e-7, floor: 1e-8, optimism: 3,
  spots: [{at: [0, 0.0475], formula: u, value: 7.0641688, within: 1e-4}]}

# Parts with no edge along an axis, from scripts/references. Their spots lie in a gap, a coat and a layer.
close_fibres: {target: 1e-6, tol: 3e-7, floor: 1e-10, optimism: 3, tier: tables, first_attempt: 3.5e-9,
  spots: [{at: [-1.399452239, 0.197572756], formula: T, value: 53.637778, within: 1e-3}]}
coated_pipe: {target: 1e-6, tol: 3e-7, floor: 1e-10, optimism: 3, tier: tables, first_attempt: 5.9e-8,
  spots: [{at: [-0.011275672, 0.048840299], formula: T, value: 68.87885, within: 1e-3}]}
edge_crack: {target: 1e-6, tol: 3e-7, floor: 2e-9, optimism: 3, tier: tables, first_attempt: 4.5e-8}
fast_cavity: {target: 1e-6, tol: 3e-7, floor: 6e-10, optimism: 3, tier: tables, first_attempt: 0.66}
floating_conductor: {target: 1e-6, tol: 3e-7, floor: 2e-9, optimism: 3, tier: tables, first_attempt: 1.8e-7}
floor_slab: {target: 1e-6, tol: 3e-7, floor: 2e-10, optimism: 3, tier: tables, first_attempt: 8.6e-8}
glowing_rod: {target: 1e-6, tol: 3e-7, floor: 1e-10, optimism: 3, tier: tables, first_attempt: 1.5e+2}
rubber_mount: {target: 1e-6, tol: 3e-7, floor: 1e-10, optimism: 3, tier: tables, first_attempt: 1.8e-7}
seepage_plume: {target: 1e-6, tol: 3e-7, floor: 4e-10, optimism: 3, tier: tables, first_attempt: 3.6e-8,
  spots: [{at: [6.684570244, -2.043678216], formula: T, value: 16.302673, within: 1e-3}]}
splined_shaft: {target: 1e-6, tol: 3e-7, floor: 5e-10, optimism: 3, tier: tables, first_attempt: 9.6e-8}

# Traps: the residual of a wrong answer to each can be at rounding level.
corner_values: {tol: 1e-6, spots: [{at: [0, 0], formula: u, value: 373.15, within: 1e-2},
  {at: [1e-9, 0], formula: u, value: 373.15, within: 1e-2}, {at: [0.6, 0], formula: u, value: 373.15, within: 1e-2}]}
flash: {target: 1e-7, floor: 1e-10}
growth: {target: 1e-6, floor: 1e-10}
narrow_heater: {target: 1e-7, floor: 1e-10}
one_day_payment: {target: 1e-3, value: 2, tier: tables}
pinhole: {target: 1e-6, tol: 3e-7}
small_chip: {target: 1e-5, tol: 3e-6, floor: 1e-6}
small_robin_patch: {tol: 1e-2, spots: [{at: [0.5, 0.5], formula: u, value: 300, within: 1e-3}]}
stable_branch: {target: 1e-8, floor: 1e-10}
steep_coefficient: {target: 1e-4, floor: 2e-5}
warming_sphere: {target: 1e-8, floor: 1e-10}
wrong_valley: {target: 0.1, infer: k, value: 25}
ice_and_water: {refusal: jumps or kinks with an unknown}
load_as_kink: {refusal: jumps or kinks at x = 0.37}
no_inflow: {refusal: 'at x = 0, .* need 1 boundary condition', exit_statuses: [1]}
overlapping_bodies: {refusal: bodies overlap}
past_the_fold: {refusal: no solution, exit_statuses: [1], tol: 1e-2}
salt_amount_missing: {refusal: do not determine, exit_statuses: [1]}
unnormalised_density: {refusal: p is free to change, exit_statuses: [1]}

empty_selection: {refusal: '(?=.*3\.14).*(selects? no|match(es)? no|empty)'}
missing_velocity: {refusal: '\bu_t\b'}
no_solution: {refusal: 'no solution|incompatib|inconsisten', exit_statuses: [1, 2]}
uncovered_edges: {refusal: 'no (boundary )?condition|uncovered|not covered|without a (boundary )?condition'}
wrong_exact: {refusal: 'exact.*(not satisf|not solve|violat|residual)'}
