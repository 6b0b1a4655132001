"""An option's value is no file, wherever it stands. Taken for one, it would hide the real target. Nothing is run."""

import pytest


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("cp README.md {}", "--no-preserve mode"),
        ("cp README.md {}", "--sparse never"),
        ("install README.md {}", "--strip-program true"),
        ("ln -sf /etc/hosts {}", "--suffix .old"),
        ("sed -i s/a/b/ {}", "--line-length 70"),
        ("touch {}", "--time access"),
        ("split README.md {}", "--suffix-length 3"),
        ("uniq README.md {}", "--skip-fields 1"),
        ("xz {}", "--threads 2"),
        ("rsync README.md {}", "--iconv utf8"),
        ("rclone copyto store:shop/a {}", "--buffer-size 1M"),
    ],
)
def test_the_target_decides(box, command, option):
    program, _, arguments = command.partition(" ")
    for form in (f"{command} {option}", f"{program} {option} {arguments}"):
        assert box.verdict(form.format("src/app.py"), "main") == "deny"
        assert box.verdict(form.format("/tmp/app.py"), "main") == "pass"


@pytest.mark.parametrize("command", ["rclone copy src store:shop --s3-acl private", "rsync src web:/tmp --iconv utf8"])
def test_an_upload_writes_nothing_on_main(box, command):
    assert box.verdict(command, "main") == "pass"


def test_a_target_after_a_switch_stays_the_target(box):
    assert box.verdict("rclone copy --buffer-size 1M store:shop --progress src", "main") == "deny"
