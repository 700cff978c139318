# A synthetic game for tests, in Godot 3: a body falls for a second, under an autoload's gravity.
extends "calibrate_protocol.gd"


func describe():
	return {"levels": [{"level": 1}]}


func play(_request, _trial_seed):
	var body = RigidBody2D.new()
	body.linear_damp = 0
	body.gravity_scale = Planet.gravity
	root.add_child(body)
	for _tick in 60:
		yield(self, "physics_frame")
	return {"outcome": "cleared", "place": [root.get_child_count(), body.position.y]}
