RULES := game/Gallery.cs game/Bot.cs game/RandomStream.cs tool/CalibrateProtocol.cs

.PHONY: serve test

serve: build/calibrate.exe
	mono $<

test: build/shipping_test.exe
	mono $<

build/calibrate.exe: $(RULES) tool/Program.cs
build/shipping_test.exe: $(RULES) game/Shipped.cs generated_tables/levels.cs test/ShippingTest.cs

build/%.exe:
	mkdir -p build
	mcs -warnaserror -out:$@ $^
