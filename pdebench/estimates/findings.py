"""What a check of a finished fit has found."""

from dataclasses import dataclass, field, replace

from pdebench.estimates.estimate import Approximation

TRUSTED = 0.03  # beyond this relative error, the estimate itself is no longer to be relied on
HOPELESS = 1e3  # errors are capped here, so that they stay numbers


@dataclass(frozen=True)
class Findings:
    error: float = 0.0  # that the stage's own estimate does not hold
    cause: str | None = None  # of that error
    fault: str | None = None  # of the problem, which no other stage would mend
    doubt: str | None = None  # about the fit
    notes: list[str] = field(default_factory=list)
    covariance_factor: float = 1.0

    def applied(self, best: Approximation) -> Approximation:
        own = best.estimate
        estimate = replace(
            own,
            residual=own.residual + self.error,
            numerical=own.numerical + self.error,
            total=own.total + self.error,
            covariance=own.covariance * self.covariance_factor,
        )
        return replace(best, estimate=estimate)

    def with_error(self, other: Findings) -> Findings:
        cause = (self if self.error >= other.error else other).cause
        return replace(self, error=self.error + other.error, cause=cause)
