# What must happen to each problem in this folder with default settings. docs/testing.md explains the keys.
air_channel: {target: 1e-6}
boundary_layer: {target: 1e-6}
burgers: {target: 1e-6, tier: long}
call_option: {target: 1e-3, value: 0.6353099395463053, tier: tables}
checkerboard: {target: 1e-4, tier: tables}
clamped_plate: {target: 1e-7}
coated_wire: {target: 1e-8}
cooling_disc: {target: 1e-7, tier: tables}
diffusivity: {target: 0.014, infer: D, value: 1}
helmholtz: {target: 1e-7}
hot_edge: {target: 1e-4}
inclusions: {target: 1e-7, tier: tables}
kovasznay: {target: 1e-8}
l_shape: {target: 1e-4}
long_string: {target: 1e-7, tier: tables}
minimal_surface: {target: 1e-7, tier: tables}
mixed_edge: {target: 1e-4}
narrow_source: {target: 1e-4}
oscillator: {target: 1e-7}
outflow_layers: {target: 1e-4, tier: tables}
periodic_strip: {target: 1e-9}
plate_with_hole: {target: 1e-7}
poisson_10d: {target: 1e-7, tier: long}
poisson_5d: {target: 1e-7, tier: long}
quench: {target: 1e-4}
robin_plate: {target: 1e-4}
schroedinger: {target: 1e-7, tier: tables}
skew_interface: {target: 1e-10}
solid_with_hole: {target: 1e-7, tier: long}
soliton: {target: 1e-7, tier: tables}
steel_beam: {target: 1e-6}
taylor_green: {target: 1e-7, tier: long}
thin_layer: {target: 1e-7}
travelling_front: {target: 1e-4, tier: tables}
two_materials: {target: 1e-9}
wave: {target: 1e-7}

empty_selection: {refusal: '(?=.*3\.14).*(selects? no|match(es)? no|empty)'}
missing_velocity: {refusal: '\bu_t\b'}
no_solution: {refusal: 'no solution|incompatib|inconsisten', exit_statuses: [1, 2], tier: long}
uncovered_edges: {refusal: 'no (boundary )?condition|uncovered|not covered|without a (boundary )?condition'}
wrong_exact: {refusal: 'exact.*(not satisf|not solve|violat|residual)'}
