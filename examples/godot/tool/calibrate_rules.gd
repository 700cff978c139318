# Lets calibrate's built-in bot play a game's rules, in Godot.
# Copy this file and calibrate_protocol.gd unchanged, into one folder.
#
# Extend it in a script of your own, and run that as calibrate_protocol.gd says. Define:
#   describe() -> {"levels": [{"level": 1}, ...]}, and whatever else the game lists
#   start(deal, dice) -> the first state. `deal` has level, intensity, salt and knobs.
#   moves(state) -> an Array of the legal moves, always in the same order
#   step(state, move, dice) -> the next state. It leaves `state` as it was.
#   outcome(state) -> "cleared", "died", or "" while the game goes on
# Optional:
#   progress(state), from 0 to 1; score(state); show(state), a picture in text
#   move_limit(deal) -> the moves allowed, or -1 for no limit
#   imagine(state, dice) -> a state that looks the same, with all that is hidden drawn afresh
#   copy(state): `step` and `imagine` are then given a copy, which they may change and return
#   key(state) -> all that matters in a state, with no Object in it. Needed if a state holds one.
# None of them may give null, since that is what a function with a script error gives.
extends "calibrate_protocol.gd"

const REQUIRED_METHODS = ["describe", "start", "moves", "step", "outcome"]

var _open_deal = null


func _answer(request):
	if request.op == "describe":
		return _rules_description()
	if request.op == "inspect":
		return call("inspect", _completed(request))
	if request.op == "open":
		_open_deal = CalibrateDeal.new(self, _completed(request))
	if _open_deal == null:
		return {"error": "unknown op %s, or no `open` yet" % request.op}
	return _open_deal.answer(request)


func _rules_description():
	for method in REQUIRED_METHODS:
		if not has_method(method):
			return {"error": "The rules have no `%s`." % method}
	var description = _description()
	description["capabilities"] = Array(description.get("capabilities", [])) + ["rules"]
	return description


# The only source of chance within an attempt. Use it during the call, and do not keep it.
class CalibrateDice:
	const MASK = 0xFFFFFFFF
	const GOLDEN = 0x9E3779B9

	var touched = false
	var _state = 1

	func reset(dice_seed):
		_state = int(dice_seed)
		touched = false

	# From 0 up to, but not including, 1.
	func random():
		if not touched:
			_state = _scramble(_state)
			touched = true
		_state ^= (_state << 13) & MASK
		_state ^= _state >> 17
		_state ^= (_state << 5) & MASK
		return _state / 4294967296.0

	func uniform(low, high):
		return low + (high - low) * random()

	# A whole number from 0 to count - 1.
	func below(count):
		return int(random() * count)

	func chance(probability):
		return random() < probability

	func choice(items):
		return items[below(items.size())]

	# In place.
	func shuffle(items):
		for last in range(items.size() - 1, 0, -1):
			var other = below(last + 1)
			var item = items[last]
			items[last] = items[other]
			items[other] = item
		return items

	func _scramble(value):
		for _round in 2:
			value = (value + GOLDEN) & MASK
			value = (value + (value << 10)) & MASK
			value ^= value >> 6
			value = (value + (value << 3)) & MASK
			value ^= value >> 11
			value = (value + (value << 15)) & MASK
		return value if value != 0 else GOLDEN


# The states of one deal. Calibrate knows each by its index, and equal states share one.
class CalibrateDeal:
	# For each op, the list in its request and the list in its reply.
	const LISTS = {
		"start": ["seeds", "positions"],
		"moves": ["states", "counts"],
		"step": ["steps", "positions"],
		"imagine": ["states", "positions"],
		"show": ["states", "views"],
	}
	# Searching a state for an Object costs more than most steps do.
	const STATES_SEARCHED = 50
	const FIFTY_BITS = 1 << 50
	const SPARE_POOL_ARRAYS = 64
	const OUT_OF_POOL_ARRAYS = (
		"Godot 3 can hold only 65,536 Pool arrays, and the bot keeps many states. "
		+ "Use a plain Array in states and moves, in place of PoolIntArray and the like."
	)
	const MOVES_CHANGED = (
		"`imagine` changed the legal moves from %s to %s. "
		+ "A player sees them, so they must stay the same, in the same order."
	)
	const NEEDS_A_KEY = (
		"The bot cannot tell whether two states are the same, since one holds an Object. "
		+ "Give the rules a `key(state)` that returns all that matters in a state, "
		+ "as an Array of numbers, strings, vectors and other Arrays."
	)

	var _rules
	var _deal
	var _dice = CalibrateDice.new()
	var _states = []
	var _moves = {}
	var _positions = {}
	# GDScript has no exceptions, so the first mistake waits here.
	var _error = ""

	func _init(rules, deal):
		_rules = rules
		_deal = deal

	func answer(request):
		_error = ""
		var reply = {}
		if request.op == "open":
			reply = {"move_limit": _move_limit(), "hides": _rules.has_method("imagine")}
		elif LISTS.has(request.op):
			var answers = []
			for item in request[LISTS[request.op][0]]:
				if _error == "":
					answers.append(call("_" + request.op + "_one", item, request))
			reply[LISTS[request.op][1]] = answers
		else:
			_error = "unknown op %s" % request.op
		if not _can_make_pool_arrays(SPARE_POOL_ARRAYS):
			_states.clear()
			_moves.clear()
			_error = OUT_OF_POOL_ARRAYS
		return reply if _error == "" else {"error": _error}

	# Past its limit, Godot 3 makes each new Pool array empty, and carries on.
	func _can_make_pool_arrays(count):
		var spare = []
		for _index in count:
			spare.append("a,b".split(","))
		return spare.back().size() == 2

	func _move_limit():
		if not _rules.has_method("move_limit"):
			return null
		var limit = _rules.move_limit(_deal)
		if _is_number(limit) and limit == int(limit):
			return int(limit) if limit >= 0 else null
		return _bad_return("move_limit", limit, "a whole number of moves, or -1 for no limit")

	func _start_one(dice_seed, _request):
		_dice.reset(dice_seed)
		return _arrive("start", _rules.start(_deal, _dice))

	func _moves_one(handle, _request):
		return _moves_of(int(handle)).size()

	func _step_one(step, _request):
		var move = _moves_of(int(step[0]))[int(step[1])]
		_dice.reset(step[2])
		return _arrive("step", _rules.step(_given(int(step[0])), move, _dice))

	func _imagine_one(pair, _request):
		_dice.reset(pair[1])
		var world = _arrive("imagine", _rules.imagine(_given(int(pair[0])), _dice))
		if _error != "":
			return null
		var real = str(_moves_of(int(pair[0])))
		var imagined = str(_moves_of(world.state))
		# Moves go by index, so an order that followed what is hidden would give it away.
		if real != imagined:
			_fail(MOVES_CHANGED % [real.left(80), imagined.left(80)])
		return world

	func _show_one(handle, request):
		var state = _states[int(handle)]
		var view = {"key": _key(state), "moves": []}
		if _rules.has_method("show"):
			view["picture"] = str(_result("show", state, "a picture in text"))
		if request.get("moves", false):
			for move in _moves_of(int(handle)):
				view.moves.append(str(move))
		return view

	func _arrive(method, state):
		if typeof(state) == TYPE_NIL:
			return _bad_return(method, state, "the state. To change it in place, also add `copy`")
		var key = _key(state)
		if not _positions.has(key):
			_positions[key] = _add(state)
		if not _dice.touched:
			return _positions[key]
		var position = _positions[key].duplicate()
		position["chance"] = true
		return position

	func _add(state):
		var position = {"state": _states.size()}
		_states.append(state)
		var outcome = _rules.outcome(state)
		if not (outcome is String and outcome in ["", "cleared", "died"]):
			_bad_return("outcome", outcome, '"cleared", "died", or "" while the game goes on')
		elif outcome != "":
			position["outcome"] = outcome
		for method in ["progress", "score"]:
			if _rules.has_method(method):
				var value = _rules.call(method, state)
				if _is_number(value):
					position[method] = _every_digit(value)
				else:
					_bad_return(method, value, "a finite number")
		return position

	func _moves_of(handle):
		if not _moves.has(handle):
			var moves = _rules.moves(_states[handle])
			# The packed arrays are the types after Array.
			if typeof(moves) < TYPE_ARRAY:
				_bad_return("moves", moves, "an Array of moves, which is empty at a dead end")
				return []
			_moves[handle] = Array(moves).duplicate()
		return _moves[handle]

	func _given(handle):
		if _rules.has_method("copy"):
			return _result("copy", _states[handle], "the copy of the state")
		return _states[handle]

	# The bytes keep every digit of a float, where str() and JSON do not.
	func _key(state):
		var key = state
		if _rules.has_method("key"):
			key = _result("key", state, "all that matters in the state")
		if _states.size() < STATES_SEARCHED and _holds_an_object(key):
			_fail(NEEDS_A_KEY)
		# Without a Pool array to write in, Godot 3 would crash here.
		return Marshalls.variant_to_base64(key) if _can_make_pool_arrays(1) else ""

	func _holds_an_object(value):
		if value is Dictionary:
			return _holds_an_object(value.keys() + value.values())
		if value is Array:
			for item in value:
				if _holds_an_object(item):
					return true
		return typeof(value) == TYPE_OBJECT

	# Godot's JSON rounds a float, so this writes it as text, to 30 places, by long multiplication.
	func _every_digit(value):
		if value is int or value == floor(value):
			return value
		var whole = int(abs(value))
		var scaled = (abs(value) - whole) * FIFTY_BITS
		var high = int(scaled)
		var low = int((scaled - high) * FIFTY_BITS)
		var text = ("-%s." if value < 0 else "%s.") % str(whole)
		for _three_digits in 10:
			low = (low % FIFTY_BITS) * 1000
			high = (high % FIFTY_BITS) * 1000 + (low >> 50)
			text += "%03d" % (high >> 50)
		return text

	func _is_number(value):
		return value is int or (value is float and not is_nan(value) and not is_inf(value))

	func _result(method, state, wanted):
		var result = _rules.call(method, state)
		return _bad_return(method, result, wanted) if typeof(result) == TYPE_NIL else result

	func _bad_return(method, value, wanted):
		var what = "null, or had a script error" if typeof(value) == TYPE_NIL else str(value)
		_fail("`%s` returned %s. Return %s." % [method, what.left(80), wanted])
		return null

	func _fail(message):
		if _error == "":
			_error = message
