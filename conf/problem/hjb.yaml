description: Hamilton-Jacobi-Bellman equation of a control problem in 100 dimensions
kind: bsde
dimension: 100
time: [0, 1]
define: {lam: 1}  # the strength of the control
start: 0
drift: 0
diffusion: sqrt(2)
driver: -lam * dot(grad(u), grad(u))
terminal: log((1 + dot(x, x)) / 2)
reference:  # scripts/bsde_references.py recomputes these
  - {when: {lam: 1}, value: 4.590161725, uncertainty: 1e-9, source: chi-square quadrature}
  - {when: {lam: 10}, value: 4.4929295, uncertainty: 1e-7, source: chi-square quadrature}
  - {when: {lam: 20}, value: 4.3671390, uncertainty: 1e-7, source: chi-square quadrature}
  - {when: {lam: 30}, value: 4.2136072, uncertainty: 1e-7, source: chi-square quadrature}
  - {when: {lam: 40}, value: 4.0130740, uncertainty: 1e-7, source: chi-square quadrature}
  - {when: {lam: 50}, value: 3.7241759, uncertainty: 1e-7, source: chi-square quadrature}
  - {when: {lam: 1, dimension: 1}, value: -0.087353813, uncertainty: 1e-9, source: chi-square quadrature}
  - {when: {lam: 1, dimension: 2}, value: 0.399817005, uncertainty: 1e-9, source: chi-square quadrature}
  - {when: {lam: 1, dimension: 10}, value: 2.157022465, uncertainty: 1e-9, source: chi-square quadrature}
  - {when: {lam: 1, dimension: 1000}, value: 6.906255158, uncertainty: 1e-9, source: chi-square quadrature}
