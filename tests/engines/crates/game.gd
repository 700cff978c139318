# A synthetic game for tests, whose levels are named in test_godot.py.
extends "calibrate_protocol.gd"

const CrateScene = preload("crate.tscn")


func describe():
	return {"name": "wind %d" % Weather.wind, "levels": [{"level": 1}]}


func play(request, _trial_seed):
	var crates: Array[Crate] = []
	for index in 1 if request.level == 1 else 8:
		crates.append(CrateScene.instantiate())
		crates[index].position = Vector3(randf() * 0.7 * min(index, 1), 1.2 * index, 0)
		root.add_child(crates[index])
	crates[0].freeze = request.level > 1
	for tick in 60:
		await physics_frame
		if request.level == 3 and tick == 5:
			crates[0].weigh({})
	var places = crates.map(func(crate): return crate.transform)
	return {
		"outcome": "died" if Input.is_action_pressed("ui_up") else _cleared_with_a_key_held(),
		"place": [crates[-1].position.x, crates[-1].position.y],
		"digest": Marshalls.variant_to_base64(places),
	}


func _cleared_with_a_key_held():
	Input.action_press("ui_up")
	return "cleared"
