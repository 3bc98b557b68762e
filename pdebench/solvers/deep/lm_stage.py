"""Train a deep network by Levenberg-Marquardt, with more units or points when it stalls."""

import math
from dataclasses import dataclass, field, replace

import jax
import numpy as np

from pdebench import devices
from pdebench.assembly.fit import Fit
from pdebench.estimates.assessor import reweighted_data
from pdebench.estimates.estimate import Approximation
from pdebench.geometry.cloud import Cloud
from pdebench.heartbeat import beat
from pdebench.linalg.dense import Triangle
from pdebench.networks.built_in import BuiltIn
from pdebench.networks.deep import DeepModel
from pdebench.solvers.deep.device_system import MOST_FACTORISED, DeviceSystem
from pdebench.solvers.deep.host_system import HostSystem, batch_lengths
from pdebench.solvers.deep.program import Program
from pdebench.solvers.deep.start import first_fit, kept, training_clouds
from pdebench.solvers.levenberg_marquardt import LmOptions, begin, step
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.guide import guide
from pdebench.solvers.stage import Stage, StageState, Summary, summary_on

_ROUND_STEPS, _ROUND_GIGAFLOPS = 20, 60.0
_STEP_OVERHEAD = 0.5  # gigaflops that stand for the Jacobian and the correctors
_GIGAFLOPS = 5000.0  # the budget when no number of steps is set
_FEWEST_STEPS = 60  # however large the network is
_MOST_PARAMETERS = 2000  # of one network
_OVERSAMPLING, _TANGENT_OVERSAMPLING = 1.0, 2.0  # interior residuals for each parameter
_TANGENT_LOSS = 1e-4  # above this, the features are not worth an exact fit
# Output weights multiply hidden units, and moving both bends the valley. Damping the former straightens it.
_OUTPUT_STIFFNESS = 40.0
# After so many gigaflops, a network ends if its estimate is this many times that of the stage before.
_TRIAL, _HOPELESS = 300.0, 100.0
_ROUGH = 0.1  # a residual above this means that the network has not yet found the shape of the solution
_LOST = 3e-3  # a stall above this residual is a poor local minimum


@dataclass(frozen=True, kw_only=True)
class LmState(StageState):
    fit: Fit
    clouds: list[Cloud]
    damping: float
    previous_step: np.ndarray
    amplification: np.ndarray
    to_beat: float = math.inf  # the estimate of the stage before
    gigaflops: float = 0.0
    oversampling: float = _OVERSAMPLING
    # For each round since the last start: the gigaflops spent, and the least residual.
    trail: list[tuple[float, float]] = field(default_factory=list)
    changed: int = 0  # the length of the trail when the network or its points were last enlarged
    starts: list[int] = field(default_factory=lambda: [0])  # the iterations at which the weights were drawn
    completed: int = 0  # starts that took all their steps


class LmStage(Stage[LmState]):
    name, state_type = "lm", LmState

    def __init__(self, setup: Setup, model: DeepModel, options: LmOptions) -> None:
        self._setup, self._model, self._options = setup, model, options
        self._program = Program(setup.equations, model)

    @jax.enable_x64(True)
    def start(self, guess: Approximation | None) -> LmState:
        pilot = guide(self._setup, guess)
        fit = first_fit(self._setup, self._model, pilot.fit)
        return LmState(
            pilot=pilot,
            to_beat=guess.estimate.numerical if guess else math.inf,
            fit=fit,
            clouds=self._clouds(self._model, _OVERSAMPLING, self._setup.rng(3, 0)),
            damping=self._options.damping,
            previous_step=np.zeros_like(fit.parameters),
            amplification=pilot.estimate.amplification,
        )

    def summary(self, state: LmState, fit: Fit) -> Summary:
        return summary_on(self._setup, fit, state.clouds, device=devices.kind())

    def _anew(self, state: LmState, fit: Fit) -> LmState:
        assert isinstance(fit.model, DeepModel)
        clouds = self._clouds(fit.model, state.oversampling, self._setup.rng(3, state.iteration))
        at_rest = np.zeros_like(fit.parameters)
        return replace(state, fit=fit, clouds=clouds, changed=len(state.trail), previous_step=at_rest)

    def is_finished(self, state: LmState) -> bool:
        if state.best is None:
            return False
        if state.best.at_rounding_level() or not math.isfinite(state.loss):
            return True
        if state.gigaflops > _TRIAL and state.best.estimate.numerical > _HOPELESS * state.to_beat:
            return True
        if self._options.steps or not state.trail or state.iteration < _FEWEST_STEPS:
            return self._steps_left(state) <= 0
        spent, residual = state.trail[-1]
        halfway = min((r for work, r in state.trail if work <= spent / 2), default=math.inf)
        # The closer to rounding level, the more a doubling of the work has to gain.
        estimate = state.best.estimate.numerical
        wanted = 1.5 if estimate > 1e-8 else 3 if estimate > 1e-12 else 10
        return bool(
            spent >= _GIGAFLOPS
            or (spent > (1000 if estimate > 1e-3 else 250) and halfway < wanted * residual)
        )

    def _system(self, clouds: list[Cloud], fit: Fit, state: LmState) -> HostSystem | DeviceSystem:
        """Both run one program, and differ in who factorises."""
        setup, model = self._setup, fit.model
        assert isinstance(model, DeepModel)
        if self._program.model.networks != model.networks:
            self._program = Program(setup.equations, model)
        program, blocks = self._program, setup.weighting.blocks(clouds, fit)
        if devices.is_one_cpu() and len(fit.parameters) <= MOST_FACTORISED:
            return HostSystem(program, blocks, fit.units, batch_lengths(program, [*map(len, state.clouds)]))
        return DeviceSystem(program, blocks, fit.units, setup.rng(8, state.iteration))

    @jax.enable_x64(True)
    def advance(self, state: LmState) -> LmState:
        setup, options = self._setup, self._options
        fit, clouds = state.fit, state.clouds
        assert isinstance(fit.model, DeepModel)
        system = self._system(clouds, fit, state)
        cost = system.gigaflops + _STEP_OVERHEAD
        steps = int(min(_ROUND_STEPS, math.ceil(_ROUND_GIGAFLOPS / cost), self._steps_left(state)))
        is_rough = not state.trail or state.trail[-1][1] > _ROUGH
        metric = np.r_[
            np.where(fit.model.is_output & (not is_rough), _OUTPUT_STIFFNESS, 1), np.ones(len(fit.constants))
        ]
        now = lowest = begin(system, fit.parameters, state.damping, state.previous_step)
        for _ in range(steps if math.isfinite(now.loss) else 0):
            beat()
            now = step(system, now, options, metric)
            lowest = now if now.loss <= lowest.loss else lowest
        candidate = network = fit.moved(np.asarray(lowest.parameters))
        spent = state.gigaflops + steps * cost
        if options.tangent and lowest.loss < _TANGENT_LOSS and not setup.equations.problem.data:
            tangent, work = self._tangent(network, clouds, state)
            candidate = min(
                network, tangent, key=lambda own: setup.assessor.residual(own, setup.assessor.clouds)
            )
            spent += work
        # A network can change between its points unseen, so its own factor overstates the amplification.
        # It is needed only where readings, whose weight changes, are part of the system.
        factor = (lowest.factor or now.factor) if setup.equations.problem.data else None
        estimate, snapshots = setup.assessor.assess(
            candidate,
            state.snapshots,
            factor if isinstance(factor, Triangle) else None,
            system.rows,
            state.amplification,
        )
        least = min([estimate.residual, *(residual for _, residual in state.trail[-1:])])
        fit = Fit(fit.model, np.asarray(now.parameters), reweighted_data(fit.units, estimate))
        state = replace(
            state,
            best=kept(setup, state, Approximation(candidate, estimate)),
            iteration=state.iteration + steps,
            loss=lowest.loss,
            gigaflops=spent,
            snapshots=snapshots,
            trail=[*state.trail, (spent, least)],
            fit=fit,
            damping=now.damping,
            previous_step=np.asarray(now.previous_step),
        )
        if not math.isfinite(lowest.loss):
            return state
        if self._steps_left(state) <= 0 and state.completed + 1 < options.starts:
            return self._restarted(replace(state, completed=state.completed + 1), fit)
        recent = state.trail[state.changed :]
        if len(recent) > 4 and recent[-5][1] < 2 * recent[-1][1]:
            fresh, trained = (
                setup.assessor.residual(network, own) for own in (setup.assessor.clouds, clouds)
            )
            if cured := self._cured(state, fit, fresh > 3 * trained):
                return cured
        if setup.sampler.is_adaptive:
            rng = setup.rng(4, state.iteration)
            clouds = setup.sampler.refreshed(
                clouds, lambda fresh: setup.assessor.sizes(fit, fresh), rng, 0.08, 0.4
            )
        return replace(state, clouds=clouds)

    def _steps_left(self, state: LmState) -> float:
        return (self._options.steps or math.inf) - (state.iteration - state.starts[-1])

    def _tangent(self, fit: Fit, clouds: list[Cloud], state: LmState) -> tuple[Fit, float]:
        """The best function in the network's tangent plane, and the work spent on it."""
        assert isinstance(fit.model, DeepModel)
        # Undamped, it would stray between the training points.
        more = self._clouds(fit.model, _TANGENT_OVERSAMPLING, self._setup.rng(6, state.iteration))
        clouds = [
            old if len(old) < 3 else Cloud.joined([old, new]).with_measure(old.weights.sum())
            for old, new in zip(clouds, more, strict=True)
        ]
        system = self._system(clouds, fit, state)
        residuals, jacobian = system.residuals(fit.parameters), system.jacobian(fit.parameters)
        norms = jacobian.column_norms()
        ridge = np.full(len(norms), max(1e-5 * np.linalg.norm(residuals), 1e-16 * np.linalg.norm(norms)))
        move = np.asarray(jacobian.factorize(residuals, ridge, 0 * ridge, norms).step)
        tangent = Fit(*fit.model.along_tangent(fit.parameters, move), fit.units)
        return tangent, system.gigaflops + 4 * _STEP_OVERHEAD

    def _clouds(self, model: DeepModel, oversampling: float, rng: np.random.Generator) -> list[Cloud]:
        return training_clouds(
            self._setup, oversampling * model.size / model.unknowns / len(model.frames), rng
        )

    def _restarted(self, state: LmState, fit: Fit) -> LmState:
        model, starts = fit.model, [*state.starts, state.iteration]
        assert isinstance(model, DeepModel)
        model, weights = model.drawn(self._setup.rng(5, state.iteration))
        fresh = Fit(model, np.r_[weights, fit.parameters[model.size :]], fit.units)
        return self._anew(replace(state, damping=self._options.damping, trail=[], starts=starts), fresh)

    def _cured(self, state: LmState, fit: Fit, strays: bool) -> LmState | None:
        """More points if the fit strays between them, else more units, else new weights if it is lost."""
        model = fit.model
        assert isinstance(model, DeepModel)
        network = model.networks[0]
        can_grow = (
            isinstance(network, BuiltIn)
            and network.architecture.grow
            and 1.5 * network.size <= _MOST_PARAMETERS
        )
        if strays and not self._setup.sampler.is_fixed and state.oversampling < 6:
            return self._anew(replace(state, oversampling=1.4 * state.oversampling), fit)
        restarts = len(state.starts) - 1 - state.completed
        if not can_grow and state.trail[-1][1] > _LOST and restarts < self._options.restarts:
            return self._restarted(state, fit)
        if not can_grow:
            return None
        assert isinstance(network, BuiltIn)
        width = math.ceil(1.3 * network.architecture.width)
        wider, parameters = model.widened(fit.parameters, width, self._setup.rng(5, state.iteration))
        return self._anew(
            state, replace(fit, model=wider, parameters=np.r_[parameters, fit.parameters[model.size :]])
        )
