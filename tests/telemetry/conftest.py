import pytest

from calibrate.telemetry import ReadOptions, read_telemetry


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as a file, and give its path."""

    def save(content, name="drop.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(write):
    """Read paths, or texts as files of their own, and check that every row is accounted for."""

    def read_all(*files, known=None, metrics=(), deals_from=None, played=None, **flags):
        paths = [
            write(file, f"drop{number}.csv") if isinstance(file, str | bytes) else file
            for number, file in enumerate(files, 1)
        ]
        telemetry = read_telemetry(
            paths,
            ReadOptions.of(**flags),
            known,
            metrics=metrics,
            deals_from=deals_from,
            played=played,
        )
        report = telemetry.report
        assert report.read == report.used + sum(report.skipped.values())
        assert report.examples.keys() == report.skipped.keys()
        return telemetry

    return read_all
