extends Node

var wind := 0.0


func _ready():
	var space = get_viewport().find_world_3d().space
	PhysicsServer3D.area_set_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY, 20.0)
	await get_tree().process_frame
	wind = 2.0
