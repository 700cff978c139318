# A synthetic game for tests, whose levels are named in test_rules_files.py.
extends "calibrate_rules.gd"

var calls = 0


func describe():
	return {"capabilities": ["inspect"], "levels": [{"level": 1}]}


func inspect(deal):
	return {"knobs": deal.knobs}


func start(deal, dice):
	var state = {"level": deal.level, "intensity": deal.intensity, "end": "", "rolls": []}
	state["prize"] = dice.below(4) if deal.level in [1, 4] else 0
	if deal.level == 3:
		state.rolls = dice.shuffle([0, 1, 2, 3, 4])
		state.rolls += [dice.choice([5, 6, 7]), int(dice.chance(0.5)), int(dice.uniform(10, 1000))]
	if deal.level == 7:
		state.rolls.append(StreamPeerBuffer.new())
	if deal.level == 10:
		for _index in 65500:
			state.rolls.append("a".split(","))
	return state


func moves(state):
	var doors = []
	for door in 4:
		doors.append((door + state.prize) % 4 if state.level == 4 else door)
	return doors


func step(state, door, dice):
	if state.level == 8:
		state.rolls.append(door)
	var next = state.duplicate()
	calls += 1
	next.prize = dice.below(4) if state.level == 2 else calls if state.level == 9 else state.prize
	next.end = "cleared" if door == next.prize else "died"
	return next


func imagine(state, dice):
	var world = state.duplicate()
	world.prize = dice.below(4)
	return world


# A script error here gives null, which must not pass for a game that goes on.
func outcome(state):
	return state.unlucky if state.level == 5 else state.end


func score(state):
	return NAN if state.level == 6 else -state.intensity / 3


func show(state):
	return str(state.rolls).replace(",", "").lstrip("[").rstrip("]")
