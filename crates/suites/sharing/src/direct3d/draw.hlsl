Texture2D<float4> texels : register(t0);

// One triangle that covers the viewport: (-1, -1), (-1, 3) and (3, -1).
float4 corner(uint index : SV_VertexID) : SV_Position {
    float n = index;
    return float4(2 * n * (n - 1) - 1, 4 * n * (2 - n) - 1, 0, 1);
}

float4 colour(float4 at : SV_Position) : SV_Target {
    return texels.Load(int3(at.x, at.y, 0));
}
