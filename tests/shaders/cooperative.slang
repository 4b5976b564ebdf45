using namespace linalg;

typealias Tile<CoopMatMatrixUse Use> = CoopMat<half, MemoryScope.Subgroup, 16, 16, Use>;

RWByteAddressBuffer memory;

uint lane()
{
    __target_switch
    {
    case spirv:
        return spirv_asm { result:$$uint = OpLoad builtin(SubgroupLocalInvocationId:uint); };
    default:
        return WaveGetLaneIndex();
    }
}

[shader("compute")]
[numthreads(32, 1, 1)]
void multiply()
{
    let left = Tile<CoopMatMatrixUse.MatrixA>.Load<CoopMatMatrixLayout.RowMajor>(memory, 0, 16);
    let right = Tile<CoopMatMatrixUse.MatrixB>(1.0h);
    let product = coopMatMulAdd<half, false>(left, right, Tile<CoopMatMatrixUse.MatrixAccumulator>(0.0h));
    product.Store<CoopMatMatrixLayout.RowMajor>(memory, 0, 16);
}

[shader("compute")]
[numthreads(32, 1, 1)]
void activate()
{
    let values = coopVecLoad<8, half>(memory, int(lane()) * 16);
    max(values, CoopVec<half, 8>(0.0h)).store(memory, 0);
}
