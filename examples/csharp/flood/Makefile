.PHONY: serve

serve: build/flood.exe
	mono $<

build/flood.exe: Flood.cs ../tool/CalibrateProtocol.cs ../tool/CalibrateRules.cs
	mkdir -p build
	mcs -warnaserror -out:$@ $^
