"""The views of the disk that one plan takes: as it is, and as it would be after some changes."""

from ocmigrate.disk.files import DiskFiles
from ocmigrate.plans import Change

from tests.support import set_home, target_at, write_tree


def test_pending_changes_show_only_in_their_own_view(tmp_path):
    root = write_tree(tmp_path.resolve(), {"old/a.md": "a"})
    disk = DiskFiles(target_at(root))
    assert not disk.exists("new/b.md")
    after = disk.after([Change(root / "new/b.md", b"a", b"b", moved_from=root / "old/a.md")])
    assert (after.names("old"), after.names("new"), after.read("new/b.md")) == ([], ["b.md"], b"b")
    for as_it_is in (disk, after.after([])):
        assert (as_it_is.names("old"), as_it_is.names("new")) == (["a.md"], [])
        assert as_it_is.exists("old/a.md") and not as_it_is.exists("new/b.md")


def test_the_depth_below_home_is_that_of_the_real_folders(tmp_path, monkeypatch):
    top = write_tree(tmp_path.resolve(), {"real/work/app/a.md": "a"})
    (top / "home").symlink_to(top / "real")
    set_home(monkeypatch, top / "home")
    depths = [
        DiskFiles(target_at(top / name)).depth_below_home for name in ("real/work/app", "real", "other")
    ]
    assert depths == [2, 0, None]
