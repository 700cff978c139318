# The game's side of calibrate's protocol, for Godot. Copy this file unchanged.
#
# Extend it in a script that Godot runs with --script, and set `transport = "tcp"`. Define:
#   describe() -> {"levels": [{"level": 1}, ...]}, and whatever else the game lists
#   play(request, trial_seed) -> {"outcome": "cleared"}, with any other key of COLUMNS
#   inspect(request), only if the game lists that capability
# Any of them may give {"error": "why"} instead.
extends SceneTree

# What a trial may report, and the list that it joins in the reply.
const COLUMNS = {
	"outcome": "outcomes",
	"seconds": "seconds",
	"progress": "progress",
	"cause": "causes",
	"place": "places",
	"digest": "digests",
	"events": "events",
}
const CONNECT_MILLISECONDS = 10000

# Godot 4 renamed some calls. These are untyped, so that each version checks only those it makes.
var _is_godot_3 = Engine.get_version_info().major == 3
var _json = Engine.get_singleton("JSON") if _is_godot_3 else ClassDB.call("instantiate", "JSON")
var _peer = StreamPeerTCP.new()


func _initialize():
	# Asked for first, since a script error would otherwise leave Godot running for ever.
	quit()
	if not _connect_to_calibrate():
		printerr('Cannot reach calibrate. Set `transport = "tcp"` in calibrate.toml, and run that.')
		quit(1)
		return
	_send(OS.get_environment("CALIBRATE_TOKEN"))
	var line = _receive()
	while line != "":
		var request = _json.parse(line).result if _is_godot_3 else _json.parse_string(line)
		var reply = _checked(_answer(request))
		reply["id"] = int(request.id)
		_send(_json.call("print" if _is_godot_3 else "stringify", reply))
		line = _receive()


func _answer(request):
	if request.op == "describe":
		return _description()
	if request.op == "play":
		return _play_each_seed(_completed(request))
	if request.op == "inspect":
		return call("inspect", _completed(request))
	return {"error": "unknown op %s" % request.op}


func _description():
	var description = _checked(call("describe"))
	description["protocol"] = 1
	return description


func _completed(request):
	# Every JSON number arrives as a float.
	request["level"] = int(request.level)
	request["salt"] = int(request.salt)
	request["knobs"] = request.get("knobs", {})
	request["parameters"] = request.get("parameters", {})
	request["record"] = request.get("record", false)
	return request


func _play_each_seed(request):
	var trials = []
	for trial_seed in request.seeds:
		var trial = _checked(call("play", request, int(trial_seed)))
		if trial.has("error"):
			return trial
		trials.append(trial)
	var reply = {"outcomes": []}
	for key in COLUMNS:
		var values = []
		for trial in trials:
			values.append(trial.get(key))
			if trial.has(key):
				reply[COLUMNS[key]] = values
	return reply


# A function that hits a script error gives null, which must never pass for a result.
func _checked(result):
	if result is Dictionary:
		return result.duplicate()
	return {"error": "a script failed, or gave no Dictionary"}


func _connect_to_calibrate():
	if not OS.has_environment("CALIBRATE_PORT"):
		return false
	_peer.connect_to_host("127.0.0.1", int(OS.get_environment("CALIBRATE_PORT")))
	for _millisecond in CONNECT_MILLISECONDS:
		if not _is_godot_3:
			_peer.poll()
		if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTING:
			break
		OS.delay_msec(1)
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	_peer.set_no_delay(true)
	return true


func _send(line):
	line += "\n"
	_peer.put_data(line.to_utf8() if _is_godot_3 else line.to_utf8_buffer())


# One request, or "" once calibrate has gone. It sends ASCII, and waits for each reply.
func _receive():
	var line = ""
	while not line.ends_with("\n"):
		var received = _peer.get_data(int(max(1, _peer.get_available_bytes())))
		if received[0] != OK:
			return ""
		line += received[1].get_string_from_utf8()
	return line
