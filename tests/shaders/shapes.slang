#language slang 2026
module shapes;

dyn interface IShape { float distance(float3 position); }

struct Sphere : IShape
{
    float radius;
    float distance(float3 position) { return length(position) - radius; }
}

struct Floor : IShape
{
    float distance(float3 position) { return position.y; }
}

[Flags] enum Visible : uint { Near, Far }

extern static const bool HasFloor = true;

func measure(shape : IShape, position : float3) -> Tuple<float, Visible>
{
    let distance = shape.distance(position);
    if (let sphere = shape as Sphere) return (distance / sphere.radius, Visible.Near | Visible.Far);
    return (distance, Visible.Near);
}

func nearest(position : float3) -> float
{
    dyn IShape shape = Sphere(1);
    if (HasFloor && position.y < 0) shape = Floor();
    return measure(shape, position)._0;
}
