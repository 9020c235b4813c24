from app.api.intake import read_upload
from samplewise.data_file import DataFile
from samplewise.limits import Limits
from samplewise.tables.dataset import Dataset
from samplewise.tables.options import FileOptions
from tests.tables.files import as_bytes, parts


def test_an_upload_has_a_problem_if_only_the_job_would_be_refused(tmp_path):
    (path := tmp_path / "parts.csv").write_bytes(as_bytes(parts()))
    upload, folder = DataFile(path, path.name, FileOptions()), tmp_path / "stored"
    assert read_upload(upload, folder, Limits()) is None
    problem = read_upload(upload, folder, Limits(job_seconds=1e-12))
    assert "job_seconds" in problem
    assert Dataset(folder).describe().problem == problem
