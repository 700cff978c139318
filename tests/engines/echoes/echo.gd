extends "calibrate_protocol.gd"


func describe():
	return {"name": "echo", "levels": [{"level": 3}]}


func inspect(request):
	return {"width": request.width, "knobs": request.knobs}


func play(request, trial_seed):
	if request.level == 13:
		return request.no_such_key
	return {
		"outcome": "cleared" if trial_seed == 1 else "died",
		"cause": null if trial_seed == 1 else request.profile,
		"seconds": request.intensity,
		"place": [1.5, -2],
		"progress": request.parameters.aim,
		"digest": "%s/%s/%s" % [request.level, request.salt, trial_seed],
		"events": [{"name": "score", "seconds": 0.25}] if request.record else null,
	}
