namespace containers
{
enum Fault { Empty, Full }

struct Stack<T, let Capacity : int> : IArray<T>
{
    T items[Capacity];
    int count = 0;

    __init() {}
    int getCount() { return count; }
    property bool isFull { get { return count == Capacity; } }
    __subscript(int index) -> T { get { return items[index]; } set { items[index] = newValue; } }

    [mutating] void push(T item) throws Fault
    {
        if (isFull) throw Fault.Full;
        items[count++] = item;
    }

    [mutating] Optional<T> pop()
    {
        if (count == 0) return none;
        defer count--;
        return items[count - 1];
    }
}

T fold<T, Items : IArray<T>, Step : IFunc<T, T, T>>(Items items, T start, Step step)
{
    for (int i = 0; i < items.getCount(); i++) start = step(start, items[i]);
    return start;
}

float mean<each T : IFloat>(expand each T values)
{
    float sum = 0;
    expand sum += (each values).toFloat();
    return sum / countof(T);
}
}

using containers;

uniform float* results;

[shader("compute")]
[numthreads(1, 1, 1)]
void run()
{
    Stack<float, 4> stack;
    do { try stack.push(mean(1.0, 2.0h)); } catch (fault : Fault) { results[0] = float(int(fault)); }
    let scale = results[1];
    let totals = makeTuple(fold(stack, 0.0, (float sum, float item) => sum + item * scale), stack.count);
    if (let top = stack.pop()) results[2] = top + totals._0;
}
