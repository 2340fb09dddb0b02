"""The least sampling rate for each family of metrics. Below it they are blank."""

from touchline.core.findings import Finding
from touchline.core.track import Track

_SLACK = 0.9  # a nominal 5 Hz unit may deliver 4.9

SPEED_HZ = 1.0  # top speed and zones
SPRINT_HZ = 2.0  # two samples in the second that a sprint must last
ACCEL_HZ = 4.0  # two samples in the half second that an acceleration must last
TURN_HZ = 4.0
INERTIAL_HZ = 90.0  # accelerometer load is defined at 100 Hz, and reads low below it


def supports(rate_hz: float, least_hz: float) -> bool:
    return rate_hz >= _SLACK * least_hz


def unsupported(track: Track) -> list[Finding]:
    """Why each metric that this track cannot give is blank."""
    needs = [
        ("Top speed, speed zones and high-speed distance", track.rate_hz, SPEED_HZ),
        ("Sprints", track.rate_hz, SPRINT_HZ),
        ("Accelerations, decelerations and metabolic power", track.rate_hz, ACCEL_HZ),
        ("Turns", track.position_rate_hz, TURN_HZ),
    ]
    return [
        Finding(
            "rate_too_low",
            f"{metrics} are blank: they need a rate of {least:g} Hz, and this is {rate:.2g} Hz.",
        )
        if rate
        else Finding("no_positions", f"{metrics} are blank: they need positions.")
        for metrics, rate, least in needs
        if not supports(rate, least)
    ]
