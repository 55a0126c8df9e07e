// Cuts a linear read's first coordinate to 8 bits after the point, as texture hardware does. A read
// is known to be linear if its result changes on both sides of the coordinate.
#define HELPER static __attribute__((overloadable))
HELPER float snapped(float c, float steps, int by) { return (floor(c * steps) + by) / steps; }
HELPER float2 snapped(float2 c, float steps, int by) { c.x = snapped(c.x, steps, by); return c; }
HELPER float4 snapped(float4 c, float steps, int by) { c.x = snapped(c.x, steps, by); return c; }
HELPER int snapped(int c, float steps, int by) { return c; }
HELPER int2 snapped(int2 c, float steps, int by) { return c; }
HELPER int4 snapped(int4 c, float steps, int by) { return c; }
HELPER bool differs(float a, float b) { return a < b || a > b; }
HELPER bool differs(float4 a, float4 b) { return any(a < b || a > b); }
#define SNAPPED(image, sampler, c, by) \
    read_imagef(image, sampler, snapped(c, 256.0f * get_image_width(image), by))
