# What calibrate runs. It builds each level from the request, never from the exported table.
extends "res://tool/calibrate_protocol.gd"

const Bot = preload("res://game/bot.gd")

var Lander


func describe():
	# `preload` would do as well, except where Godot is given this script itself with --script.
	Lander = load("res://game/lander.gd")
	var levels = []
	for index in Lander.LEVEL_COUNT:
		levels.append({"level": index + 1, "verb": "land"})
	return {"name": "lander", "profiles": Bot.PROFILES.keys(), "levels": levels}


func play(request, trial_seed):
	if request.level < 1 or request.level > Lander.LEVEL_COUNT:
		return {"error": "no level %d" % request.level}
	if not Bot.PROFILES.has(request.profile):
		return {"error": "no profile %s" % request.profile}
	var lander = Lander.new(request.level, request.intensity, request.salt)
	return Bot.new(request.profile, trial_seed).play(lander)
