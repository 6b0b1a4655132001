from support import KIT


def test_a_note_is_saved_with_the_state_of_the_work(fresh):
    command = f"bash '{KIT}/bin/harness' session"
    assert 'give a "note"' in fresh.run(f"{command} save 2>&1 || true", "dirty")
    name = fresh.run(f"{command} save 'half-way through login'", "dirty").split()[1]
    shown = fresh.run(f"{command} restore {name} --full", "dirty")
    assert "half-way through login" in shown and "notes.txt" in shown


def test_an_empty_session_leaves_no_save(fresh):
    fresh.write("tmp", {"empty.jsonl": ""})
    payload = '{"session_id": "s", "transcript_path": "{tmp}/empty.jsonl"}'
    fresh.run(f"echo '{payload}' | bash '{KIT}/bin/harness' hook pre-compact", "dirty")
    assert fresh.run(f"bash '{KIT}/bin/harness' session list --json", "dirty") == "[]\n"
