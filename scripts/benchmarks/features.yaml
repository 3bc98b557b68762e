# What is timed beside the contest. `run` holds the command's words, and `python` a program.
# `needs` names an input that features.py makes first, and its size.
Part:
  aquifer: {needs: [case, aquifer], run: problem=case.yaml tol=3e-6 plots=false}
  capacitor: {needs: [case, capacitor], run: problem=case.yaml tol=3e-7 plots=false}
  cavity: {needs: [case, cavity], run: problem=case.yaml tol=3e-6 plots=false}
  cook: {needs: [case, cook], run: problem=case.yaml tol=3e-7 plots=false}
  cylinder: {needs: [case, cylinder], run: problem=case.yaml tol=3e-6 plots=false}
  disc_heater: {needs: [case, disc_heater], run: problem=case.yaml tol=3e-7 plots=false}
  elliptic_membrane: {needs: [case, elliptic_membrane], run: problem=case.yaml tol=3e-8 plots=false}
  heat_sink: {needs: [case, heat_sink], run: problem=case.yaml tol=3e-7 plots=false}
  l_frame: {needs: [case, l_frame], run: problem=case.yaml tol=3e-7 plots=false}
  laser_spot: {needs: [case, laser_spot], run: problem=case.yaml tol=3e-8 plots=false}
  petal_rod: {needs: [case, petal_rod], run: problem=case.yaml tol=3e-8 plots=false}
  thermal_bridge: {needs: [case, thermal_bridge], run: problem=case.yaml tol=3e-7 plots=false}
  close_fibres: {needs: [case, close_fibres], run: problem=case.yaml tol=3e-7 plots=false}
  coated_pipe: {needs: [case, coated_pipe], run: problem=case.yaml tol=3e-7 plots=false}
  edge_crack: {needs: [case, edge_crack], run: problem=case.yaml tol=3e-7 plots=false}
  fast_cavity: {needs: [case, fast_cavity], run: problem=case.yaml tol=3e-7 plots=false}
  floating_conductor: {needs: [case, floating_conductor], run: problem=case.yaml tol=3e-7 plots=false}
  floor_slab: {needs: [case, floor_slab], run: problem=case.yaml tol=3e-7 plots=false}
  glowing_rod: {needs: [case, glowing_rod], run: problem=case.yaml tol=3e-7 plots=false}
  rubber_mount: {needs: [case, rubber_mount], run: problem=case.yaml tol=3e-7 plots=false}
  seepage_plume: {needs: [case, seepage_plume], run: problem=case.yaml tol=3e-7 plots=false}
  splined_shaft: {needs: [case, splined_shaft], run: problem=case.yaml tol=3e-7 plots=false}
  heat_sink, without tol and with plots: {needs: [case, heat_sink], run: problem=case.yaml}
Perforated plate:
  10 holes: {needs: [perforated, 5, 2], run: problem=case.yaml tol=3e-6 plots=false}
  100 holes: {needs: [perforated, 10, 10], run: problem=case.yaml tol=3e-6 plots=false}
  1,000 holes: {needs: [perforated, 40, 25], run: problem=case.yaml tol=3e-6 plots=false}
First command:
  densenet with SiLU and LM: {run: problem=flower optimizer=lm activation=silu}
Adam:
  1,000 points, 5,000 steps: {run: problem=petal optimizer=adam optimizer.steps=5000}
  10,000 points, 1,000 steps: {run: problem=petal optimizer=adam optimizer.steps=1000 sampler.interior=10000}
L-BFGS:
  1,000 points, 2,000 steps: {run: problem=petal optimizer=lbfgs optimizer.steps=2000}
  10,000 points, 500 steps: {run: problem=petal optimizer=lbfgs optimizer.steps=500 sampler.interior=10000}
LM:
  400 parameters, 1,000 points, 100 steps:
    run: problem=petal network=densenet network.grow=false optimizer.steps=100 sampler.interior=1000
  400 parameters, 10,000 points, 100 steps:
    run: problem=petal network=densenet network.grow=false optimizer.steps=100 sampler.interior=10000
  5,000 parameters, 50,000 residuals, 2 steps:
    run: problem=petal network=mlp network.width=49 network.depth=3 optimizer.steps=2 sampler=sobol
      sampler.interior=48000 sampler.boundary=2000
  13,000 parameters, sketched, 40 steps:
    run: problem=petal network=mlp network.width=80 network.depth=3 optimizer.steps=40 sampler=sobol
      sampler.interior=2500 sampler.boundary=500
Own network:
  built-in mlp, 541 parameters, 200 LM steps:
    run: problem=petal network=mlp network.grow=false optimizer.steps=200 optimizer.tangent=false sampler.interior=1000
  the same in Equinox:
    needs: [equinox]
    run: problem=petal network={_target_:own.mlp} optimizer.steps=200 optimizer.tangent=false sampler.interior=1000
RBF:
  plain: {run: problem=poisson network=rbf}
  compound, 1,600 points: {run: problem=poisson network=compound_rbf}
BSDE:
  10 dimensions: {run: problem=hjb problem.dimension=10}
  100 dimensions: {run: problem=hjb}
  1,000 dimensions, 100 steps: {run: problem=hjb problem.dimension=1000 optimizer.steps=100}
Hard constraints:
  a square: {run: problem=poisson constraints=hard}
  a petal: {run: problem=petal constraints=hard tol=1e-8}
Polygon:
  50 vertices: {needs: [polygon, 50], run: problem=polygon.yaml tol=1e-8}
  5,000 vertices: {needs: [polygon, 5000], run: problem=polygon.yaml tol=1e-8}
STL:
  320 triangles: {needs: [solid, 2], run: problem=solid.yaml tol=1e-8}
  20,480 triangles: {needs: [solid, 5], run: problem=solid.yaml tol=1e-8}
eval:
  100 points: {needs: [points, 100], run: eval solved points.csv u_x}
  1,000,000 points: {needs: [points, 1000000], run: eval solved points.csv u_x}
Sweep:
  3 jobs: {run: "-m problem=flower seed=0,1,2"}
  30 jobs: {run: "-m problem=flower,poisson,petal seed=range(0,10)"}
Python:
  1 solve: {python: "import pdebench; pdebench.solve('flower')"}
  30 solves: {python: "import pdebench; [pdebench.solve('flower', seed=seed) for seed in range(30)]"}
