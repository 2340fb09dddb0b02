"""What Touchline is timed against: `python peers.py floodlight|polars FILE...`."""

import sys


def with_floodlight(path: str) -> None:
    from floodlight.io.kinexon import read_position_data_csv
    from floodlight.models.kinematics import AccelerationModel, DistanceModel, VelocityModel
    from floodlight.models.kinetics import MetabolicPowerModel
    from floodlight.transforms.filter import butterworth_lowpass

    for team in read_position_data_csv(path):
        smoothed = butterworth_lowpass(team)
        for model in (DistanceModel(), VelocityModel(), AccelerationModel(), MetabolicPowerModel()):
            model.fit(smoothed)


def with_polars(path: str) -> None:
    import polars as pl

    pl.read_csv(path)


if __name__ == "__main__":
    for file in sys.argv[2:]:
        {"floodlight": with_floodlight, "polars": with_polars}[sys.argv[1]](file)
