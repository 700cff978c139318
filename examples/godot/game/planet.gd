# An autoload. Calibrate plays nothing until every autoload is ready.
extends Node

var gravity: float


func _ready():
	gravity = ProjectSettings.get_setting("planet/gravity")
