interface IShape { float area(); }
struct Square : IShape { float side; }
