struct Light { float power; }
float brightness(Light light) { return light.powr; }
