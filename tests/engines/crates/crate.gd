class_name Crate
extends RigidBody3D


func _ready():
	linear_velocity.x = Weather.wind


func weigh(crates):
	return crates.no_such_key
