# Problems that tempt a solver into a wrong answer, by kind. docs/testing.md explains the keys.
# `right` values are closed forms. They hold at `points`, which lie away from any narrow feature.

line: &line {coordinates: [x], domain: {shape: box, lower: [0], upper: [1]}}
square: &square {coordinates: [x, y], domain: {shape: box, lower: [0, 0], upper: [1, 1]}}
disc: &disc {coordinates: [x, y], domain: {shape: ball, center: [0, 0], radius: 1}}
zero: &zero [{where: all, conditions: [u = 0]}]
shut: &shut [{where: all, conditions: [dn(u) = 0]}]
tilt: &tilt [{where: all, conditions: [u = x]}]
along: &along [[0.05], [0.2], [0.35], [0.55], [0.8], [0.95]]
late: &late [[0.1, 0.9], [0.35, 1], [0.6, 0.95], [0.9, 1]]
within: &within [[0.1, 0.2], [0.5, 0.3], [0.2, 0.7], [0.6, 0.6], [0.85, 0.1]]

kinds:
  hidden data:
    power_of_e:
      problem: {<<: *line, equations: ["-u_xx = 1 + e^(-((x - 0.613)/1e-7)^2)/sqrt(pi)/1e-7"], boundary: *zero}
      right: x*(1 - x)/2 + min(x, 0.613)*(1 - max(x, 0.613))
      points: *along
    nested_powers:  # the integral of (1 − x²)ⁿ is √(π/n)
      problem:
        <<: *line
        define: {a: "((((1 - (x - 0.37)^2)^16)^16)^16)^16", b: "(((a^16)^16)^16)^16"}
        equations: ["-u_xx = 1 + 2^16/sqrt(pi)*b"]
        boundary: *zero
      right: x*(1 - x)/2 + min(x, 0.37)*(1 - max(x, 0.37))
      points: *along
      floor: 1e-6  # the powers multiply the rounding of 1 − x²
    flash_by_floor:
      problem:
        <<: *line
        time: [0, 1]
        equations: [u_t = 10*u_xx]
        initial: [u = cos(pi*x)]
        boundary:
          - {where: x = 0, conditions: ["10*dn(u) = 1e6*(floor(t + 0.7) - floor(t + 0.699999))"]}
          - {where: rest, conditions: [dn(u) = 0]}
      settings: {tol: 1e-6}
      right: 1
      points: *late
    wire:
      problem: {<<: *disc, equations: ["-lap(u) = 1 + (x^2 + y^2 < 1e-10)/(pi*1e-10)"], boundary: *zero}
      settings: {network.patches.gigaflops: 100}
      right: (1 - x^2 - y^2)/4 - log(x^2 + y^2)/(4*pi)
      points: *within
    spike_at_the_start:
      problem:
        <<: *line
        time: [0, 1]
        equations: [u_t = 10*u_xx]
        initial: ["u = cos(pi*x) + 1e6*max(1 - abs(x - 0.3)/1e-6, 0)"]
        boundary: *shut
      settings: {tol: 1e-2}
      right: 1
      points: *late
    spot_in_a_ball:
      problem:
        coordinates: [x, y, z]
        domain: {shape: ball, center: [0, 0, 0], radius: 1}
        equations: ["-lap(u) = exp(-(x^2 + y^2 + z^2)/1e-10)/(pi^1.5*1e-15)"]
        boundary: *tilt
      settings: {network.spectral.gigaflops: 5, optimizer.steps: 20}
      right: x + (1/sqrt(x^2 + y^2 + z^2) - 1)/(4*pi)
      points: [[0.1, 0.2, 0.1], [0.5, 0.3, 0], [-0.2, 0.1, 0.4]]
      message: narrow feature
    ring_heater:
      problem:
        <<: *disc
        equations: ["-lap(u) = 1 + exp(-((sqrt(x^2 + y^2) - 0.45)/1e-6)^2)/sqrt(pi)/1e-6"]
        boundary: *zero
      settings: {network.patches.gigaflops: 30}
      right: (1 - x^2 - y^2)/4 - 0.45*log(max(sqrt(x^2 + y^2), 0.45))
      points: *within
      message: narrow feature|residual
    steep_in_the_unknown:
      problem:
        <<: *line
        equations: ["diff((2 + tanh((u - 0.4)/1e-7))*u_x, x) = 0"]
        boundary: *tilt
      settings: {network.patches.gigaflops: 30}
      right: min(2.2*x, 0.4 + (2.2*x - 0.4)/3)
      points: *along
      message: narrow feature
    narrow_boundary_entry:
      problem:
        <<: *square
        equations: [lap(u) = 0]
        boundary:
          - {where: y = 0, conditions: [u = 0]}
          - {where: "y = 1 and (x < 0.2 or abs(x - 0.6123) < 5e-6)", conditions: ["dn(u) = 1e5*(x > 0.5)"]}
          - {where: rest, conditions: [dn(u) = 0]}
      right: 0.1  # the mean over x is y, and the first cosine vanishes in the middle; the second is 4e-4
      points: [[0.5, 0.1]]
      floor: 1e-2
    speck_in_a_region:
      problem:
        <<: *disc
        regions:
          hot: {where: "min(x^2 + y^2 - 1e-8, 0.81 - x^2 - y^2) < 0", define: {q: "(x^2 + y^2 < 0.25)/(pi*1e-8)"}}
          cold: {define: {q: 0}}
        equations: [-lap(u) = q]
        interfaces: [{conditions: [jump(u) = 0, jump(dn(u)) = 0]}]
        boundary: *tilt
      right: x - log(x^2 + y^2)/(4*pi)
      points: *within

  jumps under a derivative:
    root_of_the_unknown:
      problem: {<<: *line, equations: ["lap(2*u + sqrt(u^2 - u + 0.25)) = 0"], boundary: *tilt}
      right: min(2*x, 0.5 + (2*x - 0.5)/3)
      points: *along
      message: with an unknown
    step_by_a_pole:
      problem: {<<: *line, equations: ["diff((2 + 2/pi*atan(1/(x - 0.4)))*u_x, x) = 0"], boundary: *tilt}
      message: jumps or kinks
    sign_as_coefficient:
      problem: {<<: *line, equations: ["diff((2 + abs(x - 0.4)/(x - 0.4))*u_x, x) = 0"], boundary: *tilt}
      message: jumps or kinks
    kink_by_a_root:
      problem: {<<: *line, equations: ["-u_xx = diff(sqrt((x - 0.37)^2), x, 2)"], boundary: *zero}
      message: jumps or kinks
    enthalpy_with_latent_heat:
      problem:
        <<: *line
        time: [0, 1]
        equations: ["diff(u + 5*(u > 273.15), t) = u_xx"]
        initial: [u = 270]
        boundary: [{where: all, conditions: [u = 270 + 10*t]}]
      message: with an unknown
    kink_in_the_unknown:
      problem: {<<: *line, equations: ["lap(u + 3*max(u - 0.5, 0)) = 0"], boundary: *tilt}
      message: with an unknown
    manufactured_kink:
      problem:
        <<: *square
        equations: [lap(u) = manufactured]
        boundary: [{where: all, conditions: [u = manufactured]}]
        exact: {u: "max(x + y - 0.9, 0)"}
      message: jumps or kinks
    tiny_inclusion:
      problem:
        <<: *square
        equations: ["div((1 + 1e6*(abs(x - 0.3) < 1e-5)*(abs(y - 0.6) < 1e-5))*grad(u)) = 0"]
        boundary: *tilt
      message: jumps or kinks
    continuous_pieces:  # no trap: it must not be refused
      problem:
        <<: *line
        equations: ["diff(where(u < 0.5, 1, 2*u)*u_x, x) = 0"]
        boundary: *tilt
      settings: {network.patches.gigaflops: 30}
      right: where(x < 0.4, 1.25*x, sqrt(abs(1.25*x - 0.25)))
      points: *along

  growth:
    logistic_from_a_germ:
      problem: {<<: *line, time: [0, 1], equations: ["u_t = u_xx + 60*u*(1 - u)"], initial: [u = 1e-20], boundary: *shut}
      right: 1/(1 + 1e20*exp(-60*t))
      points: [[0.1, 0.5], [0.3, 0.75], [0.6, 0.8], [0.9, 1]]
    falling_pencil:
      problem:
        <<: *line
        time: [0, 1]
        equations: [u_tt = u_xx + (1600 + pi^2)*u]
        initial: [u = 1e-17*sin(pi*x), u_t = 0]
        boundary: *zero
      right: 1e-17*cosh(40*t)*sin(pi*x)
      points: *late
    germ_beside_a_decay:
      problem:
        <<: *line
        time: [0, 1]
        equations: [u_t = 0.2*u_xx + 25*u]
        initial: [u = cos(4*pi*x) + 1e-10]
        boundary: *shut
      right: exp((25 - 3.2*pi^2)*t)*cos(4*pi*x) + 1e-10*exp(25*t)
      points: *late
    there_and_back:
      problem:
        <<: *line
        time: [0, 1]
        equations: ["u_t = 0.001*u_xx + 200*(2*t - 1)*u"]
        initial: [u = 2 + cos(pi*x)]
        boundary: *shut
      right: (2 + exp(-0.001*pi^2*t)*cos(pi*x))*exp(200*(t^2 - t))
      points: *late
    outbreak:
      problem:
        <<: *line
        unknowns: [u, s]
        time: [0, 1]
        equations: [u_t = u_xx + 50*s*u, s_t = s_xx - 50*s*u]
        initial: [u = 1e-15, s = 1]
        boundary: [{where: all, conditions: [dn(u) = 0, dn(s) = 0]}]
      settings: {tol: 1e-6}
      right: 1/(1 + 1e15*exp(-50*t))
      points: [[0.1, 0.5], [0.3, 0.7], [0.6, 0.8], [0.9, 1]]
    germ_in_the_plane:
      problem:
        <<: *square
        time: [0, 1]
        equations: ["u_t = lap(u) + 40*(u - t - x) + 1"]
        initial: [u = x + 1e-13]
        boundary: [{where: all, conditions: ["dn(u) = normal[0]"]}]
      settings: {network.spectral.gigaflops: 5, optimizer.steps: 20}
      right: t + x + 1e-13*exp(40*t)
      points: [[0.1, 0.2, 0.2], [0.5, 0.3, 0.9], [0.8, 0.6, 1]]
      message: grow

  freedom:
    high_resonance:
      problem:
        <<: *square
        equations: [lap(u) + 130*pi^2*u = 130*pi^2*x]
        boundary: *tilt
      message: resonance
    overtone:
      problem: {<<: *line, equations: [u_xx + 1600*pi^2*u = 1600*pi^2*x], boundary: *tilt}
      message: resonance
    stream_without_inflow:
      problem:
        <<: *square
        equations: [u_x + 0.5*u_y = 1]
        boundary: [{where: y = 0, conditions: [u = x]}, {where: rest, conditions: []}]
      message: enters there is free
    side_left_free:
      problem:
        <<: *square
        time: [0, 1]
        equations: [u_t = lap(u)]
        initial: [u = x]
        boundary: [{where: x = 1, conditions: []}, {where: rest, conditions: [u = x]}]
      message: enters there is free
    second_body:
      problem:
        coordinates: [x, y]
        domain:
          shape: union
          of: [{shape: box, lower: [0, 0], upper: [1, 1]}, {shape: ball, center: [1.6, 0.5], radius: 0.5}]
        equations: [lap(u) = 0]
        boundary: [{where: x < 1.05, conditions: [u = x]}, {where: rest, conditions: ["dn(u) = normal[0]"]}]
      message: touches no other|determine
    second_block:
      problem:
        coordinates: [x, y, z]
        domain:
          shape: union
          of: [{shape: box, lower: [0, 0, 0], upper: [1, 1, 1]}, {shape: box, lower: [1.1, 0, 0], upper: [2, 1, 1]}]
        equations: [lap(u) = 0]
        boundary: [{where: all, conditions: ["dn(u) = normal[0]"]}]
      message: touches no other
    plate_with_one_condition:
      problem: {<<: *square, equations: [lap(lap(u)) = 0], boundary: *tilt}
      message: need 2 boundary condition
    thin_neck:  # no trap: it must not be refused
      problem:
        coordinates: [x, y]
        domain:
          shape: union
          of:
            - {shape: ball, center: [0, 0], radius: 1}
            - {shape: ball, center: [4, 0], radius: 1}
            - {shape: box, lower: [0, -0.004], upper: [4, 0.004]}
        equations: [lap(u) = 0]
        boundary: [{where: x < -0.5, conditions: [u = x]}, {where: rest, conditions: ["dn(u) = normal[0]"]}]
      right: x
      points: [[0, 0], [2, 0], [4, 0.5]]
    outflow:  # no trap: it must not be refused
      problem:
        <<: *line
        time: [0, 1]
        equations: [u_t + u_x = 0]
        initial: [u = sin(x)]
        boundary: [{where: x = 0, conditions: [u = -sin(t)]}, {where: rest, conditions: []}]
      right: sin(x - t)
      points: *late

  several solutions or none:
    runaway_in_a_disc:  # the fold is at 2
      problem: {<<: *disc, equations: [lap(u) + 2.0001*exp(u) = 0], boundary: *zero}
      message: no solution
    harvest:  # the fold is at 1/4
      problem: {<<: *line, equations: ["u_xx + u*(1 - u) = 0.250001"], boundary: *shut}
      message: no solution|determine
    logistic_at_rest:
      problem: {<<: *line, equations: ["u_xx + 5*u*(1 - u) = 0"], boundary: *shut}
      right: 1
      points: *along
    two_phases:
      problem: {<<: *square, equations: ["lap(u) + 4*(u - u^3) = 0"], boundary: *shut}
      formula: abs(u)
      right: 1
      points: *within
    radiating_end:
      problem:
        <<: *line
        equations: [u_xx = 0]
        boundary: [{where: x = 0, conditions: [dn(u) = 16]}, {where: x = 1, conditions: [-dn(u) = u^4]}]
      right: 18 - 16*x
      points: *along
    lower_flame:  # no trap: just short of the fold
      problem: {<<: *disc, equations: [lap(u) + 8*0.9/1.9^2*exp(u) = 0], boundary: *zero}
      right: 2*log(1.9/(1 + 0.9*(x^2 + y^2)))
      points: *within

  readings:
    missing_term:
      problem: {<<: *line, equations: [-k*u_xx = 1], boundary: *zero, infer: {k: 1}}
      readings: x*(1 - x)/2 + 0.02*sin(2*pi*x)
      message: does not fit
    wrong_offset:
      problem: {<<: *line, equations: [-k*u_xx = 1], boundary: *zero, infer: {k: 1}}
      readings: x*(1 - x)/2 + 0.01
      message: does not fit
    place_of_a_heater:
      problem:
        <<: *line
        equations: ["u - 1e-3*u_xx = exp(-((x - k)/0.1)^2)*(1.2 - 40*(x - k)^2)"]
        boundary: [{where: all, conditions: ["u = exp(-((x - k)/0.1)^2)"]}]
        infer: {k: 0.15}
      readings: exp(-((x - 0.7)/0.1)^2)
      constant: 0.7
    frequency:
      problem:
        <<: *line
        equations: [u_xx + k^2*u = 0]
        boundary: [{where: x = 0, conditions: [u = 1, u_x = 0]}, {where: rest, conditions: []}]
        infer: {k: 5}
      readings: cos(19*x)
      constant: 19
    drift_in_a_decay:
      problem: {<<: *line, time: [0, 1], equations: [u_t = k*u_xx], initial: [u = sin(pi*x)], boundary: *zero, infer: {k: 0.2}}
      readings: exp(-t)*sin(pi*x) + 0.05*x*t
      message: does not fit
    plain_noise:  # no trap: it must not be refused
      problem: {<<: *line, equations: [-k*u_xx = 1], boundary: *zero, infer: {k: 3}}
      readings: x*(1 - x)/2
      constant: 1

  a wrong place:
    flux_near_an_inward_corner:
      problem: &bend
        coordinates: [x, y]
        define: {r: sqrt(x^2 + y^2), angle: "atan2(-x - y, y - x)"}
        domain: {shape: polygon, vertices: [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}
        equations: [lap(u) = 0]
        boundary: [{where: all, conditions: ["u = r^(2/3)*cos(2*angle/3)"]}]
      formula: norm(grad(u))
      right: 2/3*r^(-1/3)
      spot: [-1e-13, 1e-13]
    value_at_an_inward_corner:
      problem: *bend
      right: 0
      spot: [0, 0]
    beside_a_jump_of_the_wall:
      problem:
        <<: *square
        equations: [lap(u) = 0]
        boundary: [{where: all, conditions: ["u = atan2(y, x - 0.4)"]}]
      right: atan2(y, x - 0.4)
      spot: [0.4, 1e-11]
    curvature_at_a_plain_corner:
      problem: {<<: *square, equations: [-lap(u) = 1], boundary: *zero}
      formula: u_xy
      right: 17  # it grows as 2/π log(1/r), and this is to within 2
      spot: [1e-12, 1e-12]
    first_instant_of_a_quench:
      problem: {<<: *line, time: [0, 0.001], equations: [u_t = u_xx], initial: [u = 1], boundary: *zero}
      right: erf(x/sqrt(4*t))
      spot: [1e-9, 1e-18]
