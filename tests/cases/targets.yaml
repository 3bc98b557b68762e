# What must happen to each problem in this folder with default settings. docs/testing.md explains the keys.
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

empty_selection: {refusal: '(?=.*3\.14).*(selects? no|match(es)? no|empty)'}
missing_velocity: {refusal: '\bu_t\b'}
no_solution: {refusal: 'no solution|incompatib|inconsisten', exit_statuses: [1, 2]}
uncovered_edges: {refusal: 'no (boundary )?condition|uncovered|not covered|without a (boundary )?condition'}
wrong_exact: {refusal: 'exact.*(not satisf|not solve|violat|residual)'}
