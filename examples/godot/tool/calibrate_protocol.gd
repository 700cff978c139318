# The game's side of calibrate's protocol, for Godot 4 and 3. Copy this file unchanged.
#
# Extend it in a script of your own, which defines:
#   describe() -> {"levels": [{"level": 1}, ...]}, and whatever else the game lists
#   play(request, trial_seed) -> {"outcome": "cleared"}, with any other key of COLUMNS
#   inspect(request), only if the game lists that capability
# Any of them may give {"error": "why"} instead. `play` may add a scene to `root`, and await frames.
#
# Set `transport = "tcp"`, and have Godot run this file, which loads yours once the autoloads exist:
#   godot --headless --fixed-fps 60 --script tool/calibrate_protocol.gd --game=tool/calibrate.gd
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
# An autoload may defer some of its set-up, or wait a frame for it.
const START_UP_FRAMES = 5
const IMPORT_ADVICE = (
	"If a class_name or an asset is not found, import the project, by adding "
	+ '`build = ["godot", "--headless", "--import"]` to calibrate.toml or by running that command.'
)
const FIXED_STEP_ADVICE = (
	"`play` waits for frames, so each must be one physics tick long. "
	+ 'Put "--fixed-fps", "%d" in game.command in calibrate.toml.'
)

# These two are text because Godot 3 cannot parse them.
const AWAITER = """
static func play(game, request, trial_seed, result):
	result.append(await game.play(request, trial_seed))
"""
const ERROR_LISTENER = """
extends Logger
var errors = []
func _log_error(function, file, line, code, rationale, _notify, type, _backtraces):
	if type == ERROR_TYPE_SCRIPT and errors.size() < 3:
		errors.append("%s (%s:%d, in %s)" % [rationale if rationale else code, file, line, function])
"""

# Godot 4 renamed some calls. These are untyped, so that each version checks only those it makes.
var _is_godot_3 = Engine.get_version_info().major == 3
var _json = Engine.get_singleton("JSON") if _is_godot_3 else ClassDB.call("instantiate", "JSON")
var _awaiter = null if _is_godot_3 else _compiled(AWAITER)
var _peer = StreamPeerTCP.new()
var _script_errors = _listen_for_script_errors()
var _frames_served = 0
var _needs_a_frame = false
var _needs_a_new_world = false
var _has_abandoned_a_trial = false

# The request being answered, its finished trials, and the one in play.
var _open_request = null
var _finished_trials = []
var _trial_in_play = null


func _initialize():
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--game=") and get_script().get_base_script() == null:
			call_deferred("_become_the_game", argument.trim_prefix("--game="))
			return
	if _is_godot_3:
		callv("connect", ["idle_frame", self, "_on_each_frame"])
	else:
		callv("connect", ["process_frame", get("_on_each_frame")])


# Godot compiles the script that it is given before the autoloads exist, so that one can name none.
func _become_the_game(path):
	var game = load(path)
	var ancestor = game
	while ancestor != null and ancestor != get_script():
		ancestor = ancestor.get_base_script()
	if ancestor == null or not game.call("can_instance" if _is_godot_3 else "can_instantiate"):
		_give_up("%s is missing, has an error, or does not extend calibrate_protocol.gd." % path)
		return
	call_deferred("set_script", game)
	call_deferred("_initialize")


func _on_each_frame():
	_frames_served += 1
	if _frames_served < START_UP_FRAMES or (_frames_served == START_UP_FRAMES and not _start_up()):
		return
	if _needs_a_new_world:
		_renew_the_world()
	_needs_a_frame = false
	while not _needs_a_frame:
		if _open_request == null:
			# An abandoned `play` would wake up in the next trial, so calibrate must start afresh.
			var line = "" if _has_abandoned_a_trial else _receive()
			if line == "":
				quit()
				return
			_open_request = _json.parse(line).result if _is_godot_3 else _json.parse_string(line)
			_finished_trials = []
			_script_errors.clear()
		var reply = _answer(_open_request)
		if not _needs_a_frame:
			_reply_with(_checked(reply))


func _start_up():
	for setting in ProjectSettings.get_property_list():
		var autoload = setting.name.trim_prefix("autoload/")
		if autoload != setting.name and not root.has_node(autoload):
			return _give_up("The autoload %s could not be loaded." % autoload)
	if _script_errors:
		return _give_up("A script failed as the game started: %s" % _script_errors[0])
	if not _connect_to_calibrate():
		printerr('Cannot reach calibrate. Set `transport = "tcp"` in calibrate.toml, and run that.')
		quit(1)
		return false
	_send(OS.get_environment("CALIBRATE_TOKEN"))
	return true


func _give_up(reason):
	printerr(reason, "" if _is_godot_3 else "\n" + IMPORT_ADVICE)
	quit(1)
	return false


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


# After it has asked for a frame, it is called again, and goes on from where it was.
func _play_each_seed(request):
	while not _needs_a_frame:
		if _finished_trials and _finished_trials.back().has("error"):
			return _finished_trials.back()
		if _finished_trials.size() == request.seeds.size():
			return _columns_of(_finished_trials)
		if _trial_in_play == null:
			_start_trial(request, int(request.seeds[_finished_trials.size()]))
		var result = _trial_in_play.result
		if result or _script_errors:
			_end_trial(_checked(result[0] if result else null))
		elif is_equal_approx(root.get_process_delta_time(), root.get_physics_process_delta_time()):
			_needs_a_frame = true
		else:
			var ticks = Engine.get("iterations_per_second" if _is_godot_3 else "physics_ticks_per_second")
			_end_trial({"error": FIXED_STEP_ADVICE % ticks})


func _start_trial(request, trial_seed):
	var result = []
	_trial_in_play = {"result": result, "frame": _frames_served, "nodes": root.get_children()}
	seed(trial_seed)
	if not _is_godot_3:
		_awaiter.play(self, request, trial_seed, result)
		return
	var returned = call("play", request, trial_seed)
	if typeof(returned) == TYPE_OBJECT and returned.is_class("GDScriptFunctionState"):
		returned.connect("completed", self, "_keep_result", [result])
	else:
		result.append(returned)


func _keep_result(value, result):
	result.append(value)


# Nothing of one trial may reach the next.
func _end_trial(trial):
	_finished_trials.append(trial)
	_has_abandoned_a_trial = not _trial_in_play.result
	_needs_a_frame = _frames_served > _trial_in_play.frame
	for node in root.get_children():
		if not node in _trial_in_play.nodes:
			node.queue_free()
			_needs_a_frame = true
	if _needs_a_frame:
		_needs_a_new_world = true
		paused = false
		for action in InputMap.get_actions():
			if Input.is_action_pressed(action):
				Input.action_release(action)
	_trial_in_play = null


# In a world that has held bodies before, Jolt plays the same seed differently.
func _renew_the_world():
	_needs_a_new_world = false
	# These come from what was left of a trial that is over.
	_script_errors.clear()
	if _is_godot_3 or not ClassDB.class_exists("World3D"):
		return
	var physics = Engine.get_singleton("PhysicsServer3D")
	var old_world = root.get("world_3d")
	var new_world = old_world.duplicate()
	for setting in ["GRAVITY", "GRAVITY_VECTOR", "LINEAR_DAMP", "ANGULAR_DAMP"]:
		var index = ClassDB.class_get_integer_constant("PhysicsServer3D", "AREA_PARAM_" + setting)
		physics.area_set_param(new_world.space, index, physics.area_get_param(old_world.space, index))
	root.set("world_3d", new_world)


func _columns_of(trials):
	var reply = {"outcomes": []}
	for key in COLUMNS:
		var values = []
		for trial in trials:
			values.append(trial.get(key))
			if trial.has(key):
				reply[COLUMNS[key]] = values
	return reply


# A function that hits a script error gives null or {}, and its caller goes on.
func _checked(result):
	if _script_errors:
		var message = "a script failed:"
		for error in _script_errors:
			message += "\n" + error
		return {"error": message + ("\n" + IMPORT_ADVICE if "Parse Error" in message else "")}
	if result is Dictionary and result.size() > 0:
		return result.duplicate()
	return {"error": "a script failed, or gave no Dictionary"}


# The list fills from Godot 4.5 on. It is kept on the tree, to outlive `_become_the_game`.
func _listen_for_script_errors():
	if not ClassDB.class_exists("Logger"):
		return []
	if not has_meta("calibrate_listener"):
		set_meta("calibrate_listener", _compiled(ERROR_LISTENER).new())
		OS.call("add_logger", get_meta("calibrate_listener"))
	return get_meta("calibrate_listener").errors


func _compiled(source):
	var compiled = GDScript.new()
	compiled.source_code = source
	compiled.reload()
	return compiled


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


func _reply_with(reply):
	if reply.has("error"):
		# Calibrate shows the end of Godot's log with an error, so the log must reach it first.
		OS.delay_msec(50)
	reply["id"] = int(_open_request.id)
	_open_request = null
	_send(_json.call("print", reply) if _is_godot_3 else _json.stringify(reply, "", false, true))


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
