title: BSDE problems with the paper's method
description: >-
  The relative error of Y0. default_risk is measured against the published 57.300, as in the paper, and
  against the recomputed 57.2920.
overrides: [experiment=paper]
seeds: [0, 1, 2, 3, 4]
slack: 1000  # Y0 wanders about its limit, so an error can be far below its usual size by luck
rows:
  - {name: hjb, overrides: [problem=hjb], target: 3e-3, ci: true}
  - {name: allen_cahn, overrides: [problem=allen_cahn], target: 6e-3, ci: true}
  - name: default_risk, against 57.300
    overrides: [problem=default_risk]
    metric: value
    against: 57.300
    target: 6e-3
    ci: true
  - {name: "default_risk, against 57.2920", overrides: [problem=default_risk], target: 6e-3}
