title: BSDE problems with the defaults
description: >-
  The relative error of u(0, start) against the recomputed references and closed forms.
  The files named by path are in tests/bsde/problems.
seeds: [0, 1, 2, 3, 4]
slack: 1000  # an error that is sampling noise can be far below its usual size by luck
rows:
  - {name: hjb, overrides: [problem=hjb], target: 5e-5, ci: true}
  - {name: allen_cahn, overrides: [problem=allen_cahn], target: 1e-4, ci: true}
  - {name: default_risk, overrides: [problem=default_risk], target: 2e-4, ci: true}
  - {name: reaction_diffusion, overrides: [problem=reaction_diffusion], target: 5e-4, ci: true}
  - {name: "hjb, lam = 10", overrides: [problem=hjb, problem.define.lam=10], target: 5e-4}
  - {name: "hjb, lam = 20", overrides: [problem=hjb, problem.define.lam=20], target: 1e-2, seeds: [0]}
  - {name: "hjb, lam = 30", overrides: [problem=hjb, problem.define.lam=30], target: 1e-2, seeds: [0]}
  - {name: "hjb, lam = 40", overrides: [problem=hjb, problem.define.lam=40], target: 1e-2, seeds: [0]}
  - {name: "hjb, lam = 50", overrides: [problem=hjb, problem.define.lam=50], target: 1e-2, ci: true}
  - {name: "hjb, 1000 dimensions", overrides: [problem=hjb, problem.dimension=1000], target: 5e-5, seeds: [0]}
  - name: default_risk without default
    overrides: [problem=default_risk, problem.define.recovery=1]
    target: 2e-4
    seeds: [0]
  - {name: basket, overrides: [problem=basket], target: 1e-3, seeds: [0, 1, 2], ci: true}
  - {name: call_option, overrides: [problem=../bsde/problems/call_option.yaml], target: 1e-3, seeds: [0, 1, 2]}
  - {name: lopsided_control, overrides: [problem=../bsde/problems/lopsided_control.yaml], target: 1e-3, seeds: [0]}
  - {name: barenblatt, overrides: [problem=../bsde/problems/barenblatt.yaml], target: 1e-4, seeds: [0]}
  - {name: two_rates, overrides: [problem=../bsde/problems/two_rates.yaml], target: 1e-3, seeds: [0]}
  - {name: bond, overrides: [problem=../bsde/problems/bond.yaml], target: 1e-3, seeds: [0]}
  - {name: digital, overrides: [problem=../bsde/problems/digital.yaml], target: 2e-3, seeds: [0]}
  - {name: burgers_type, overrides: [problem=../bsde/problems/burgers_type.yaml], target: 1e-2, seeds: [0]}
