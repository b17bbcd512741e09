// Numbers are from AMD's R600, R700, Evergreen and Cayman ISA manuals, as Mesa's r600 driver lists and corrects them.
#include "decode/isa/vliw_opcodes.h"

#include <unordered_map>

#include "decode/isa/name_patterns.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using enum VliwTable;
using enum Generation;

constexpr int kAbsent = -1;

// Where runs overlap, the later one holds.
struct Run {
    VliwTable table;
    int first;           // On R600 and R700.
    int firstEvergreen;  // On Evergreen and Cayman.
    uint8_t sources;
    std::string_view names;
    Generation transcendentalUntil = Gfx6;  // Gfx6 for never.
};

constexpr Run kRuns[] = {
    {ControlFlow, 0, 0, 0, "NOP TEX VTX VTX_TC LOOP_{START,END,START_DX10,START_NO_AL,CONTINUE,BREAK} JUMP PUSH"},
    {ControlFlow, 12, kAbsent, 0, "PUSH_ELSE - - POP_{JUMP,PUSH,PUSH_ELSE}"},
    {ControlFlow, 13, 13, 0,
     "ELSE POP - - - CALL CALL_FS RET {EMIT,EMIT_CUT,CUT}_VERTEX KILL - WAIT_ACK {TEX,VTX}_ACK"},
    {ControlFlow, 0x1d, kAbsent, 0, "VTX_TC_ACK - - MEM_{STREAM0,STREAM1,STREAM2,STREAM3,SCRATCH,REDUCT,RING}"},
    {ControlFlow, kAbsent, 3, 0, "GDS"},
    {ControlFlow, kAbsent, 0x1d, 0, "JUMPTABLE WAVE_SYNC HALT CF_END LDS_DEALLOC {PUSH,POP,ELSE}_WQM JUMP_ANY"},
    {ControlFlow, kAbsent, 0x26, 0, "REACTIVATE{,_WQM} INTERRUPT{,_AND_SLEEP} SET_PRIORITY"},
    {ControlFlow, kAbsent, 0x40, 0, "MEM_STREAM{0,1,2,3}_BUF{0,1,2,3} MEM_SCRATCH - MEM_RING"},
    {ControlFlow, 0x27, 0x53, 0, "EXPORT EXPORT_DONE"},
    {ControlFlow, 0x3a, 0x55, 0, "MEM_EXPORT"},
    {ControlFlow, kAbsent, 0x56, 0, "MEM_RAT{,_NOCACHE} MEM_RING{1,2,3} MEM_MEM_COMBINED MEM_RAT_COMBINED{_NOCACHE,}"},
    {AluClause, 8, 8, 0, "ALU ALU_{PUSH_BEFORE,POP_AFTER,POP2_AFTER} - ALU_{CONTINUE,BREAK,ELSE_AFTER}"},
    {AluClause, kAbsent, 12, 0, "ALU_EXT"},

    {Alu2, 0, 0, 2, "ADD MUL MUL_IEEE MAX MIN {MAX,MIN}_DX10 - SET{E,GT,GE,NE} SET{E,GT,GE,NE}_DX10"},
    {Alu2, 0x10, 0x10, 1, "FRACT TRUNC CEIL RNDNE FLOOR - - - - MOV"},
    {Alu2, 0x15, kAbsent, 1, "MOVA MOVA_FLOOR"},
    {Alu2, 0x70, 0x15, 2, "{ASHR,LSHR,LSHL}_INT", R600},
    {Alu2, 0x1a, 0x1a, 0, "NOP"},
    {Alu2, 0x1e, 0x1e, 2, "PRED_SET{GT,GE}_UINT PRED_SET{E,GT,GE,NE} - PRED_SET_POP - - PRED_SET{E,GT,GE,NE}_PUSH"},
    {Alu2, 0x24, 0x24, 1, "PRED_SET_INV - - PRED_SET_RESTORE"},
    {Alu2, 0x26, 0x26, 0, "PRED_SET_CLR"},
    {Alu2, 0x2c, 0x2c, 2, "KILL{E,GT,GE,NE} {AND,OR,XOR}_INT - {ADD,SUB,MAX,MIN}_INT {MAX,MIN}_UINT"},
    {Alu2, 0x33, 0x33, 1, "NOT_INT"},
    {Alu2, 0x3a, 0x3a, 2, "SET{E,GT,GE,NE}_INT {SET,KILL}{GT,GE}_UINT {PRED_SET,KILL}{E,GT,GE,NE}_INT"},
    {Alu2, 0x4a, 0x4a, 2, "PRED_SET{E,GT,GE,NE,LT,LE}_PUSH_INT"},
    {Alu2, 0x6b, 0x50, 1, "FLT_TO_INT", R700},
    {Alu2, kAbsent, 0x51, 1, "BFREV_INT"},
    {Alu2, kAbsent, 0x52, 2, "{ADDC,SUBB}_UINT - - - SET_MODE - - SET_LDS_SIZE {MUL,MULHI}_INT24"},
    {Alu2, kAbsent, 0x54, 0, "GROUP_{BARRIER,SEQ_BEGIN,SEQ_END} - SET_CF_IDX{0,1}"},
    {Alu2, kAbsent, 0x5d, 1, "FLT_TO_INT_TRUNC"},
    {Alu2, 0x60, kAbsent, 1, "MOVA_GPR_INT", R600},
    {Alu2, 0x61, 0x81, 1, "EXP_IEEE LOG_{CLAMPED,IEEE} {RECIP,RECIPSQRT}_{CLAMPED,FF,IEEE} SQRT_IEEE", Evergreen},
    {Alu2, 0x6e, 0x8d, 1, "SIN COS", Evergreen},
    {Alu2, 0x73, 0x8f, 2, "MUL{LO,HI}_INT MUL{LO,HI}_UINT", Evergreen},
    {Alu2, 0x77, 0x93, 1, "RECIP_{INT,UINT}", Evergreen},
    {Alu2, kAbsent, 0x95, 2, "{RECIP,RECIPSQRT}{,_CLAMPED}_64 SQRT_64", Evergreen},
    {Alu2, 0x79, 0x9a, 1, "FLT_TO_UINT", Evergreen},
    {Alu2, 0x6c, 0x9b, 1, "{INT,UINT}_TO_FLT", Evergreen},
    {Alu2, kAbsent, 0xa0, 2, "BFM_INT"},
    {Alu2, kAbsent, 0xa2, 1, "FLT32_TO_FLT16 FLT16_TO_FLT32 UBYTE{0,1,2,3}_FLT - - BCNT_INT FFBH_UINT {FFBL,FFBH}_INT"},
    {Alu2, kAbsent, 0xae, 1, "FLT_TO_UINT4 - FLT_TO_INT_{RPI,FLOOR} - MBCNT_32HI_INT OFFSET_TO_FLT"},
    {Alu2, kAbsent, 0xaf, 2, "DOT_IEEE - - MULHI_UINT24 - - MUL_UINT24 - - {SETE,SETNE,SETGT,SETGE,MIN,MAX}_64"},
    {Alu2, kAbsent, 0xb6, 1, "{BCNT,MBCNT_32LO}_ACCUM_PREV_INT"},
    {Alu2, 0x50, 0xbe, 2, "DOT4 DOT4_IEEE CUBE"},
    {Alu2, 0x53, 0xc1, 1, "MAX4"},
    {Alu2, 0x07, 0xc4, 1, "FREXP_64"},
    {Alu2, 0x7a, 0xc5, 2, "LDEXP_64 - PRED_SET{GT,E,GE}_64"},
    {Alu2, 0x7b, 0xc6, 1, "FRACT_64"},
    {Alu2, 0x1b, 0xca, 2, "MUL_64"},
    {Alu2, 0x17, 0xcb, 2, "ADD_64"},
    {Alu2, 0x18, 0xcc, 1, "MOVA_INT"},
    {Alu2, 0x1c, 0xcd, 1, "FLT64_TO_FLT32 FLT32_TO_FLT64"},
    {Alu2, kAbsent, 0xcf, 2, "SAD_ACCUM_PREV_UINT DOT - - - MULADD{,_IEEE}_PREV INTERP_{XY,ZW,X,Z} - - LDS_{1A,1A1D}"},
    {Alu2, kAbsent, 0xd1, 1, "{MUL,MUL_IEEE,ADD}_PREV"},
    {Alu2, kAbsent, 0xda, 1, "{,LOAD_}STORE_FLAGS - - - - INTERP_LOAD_{P0,P10,P20}"},
    {Alu2, kAbsent, 0xdf, 2, "LDS_2A"},
    {Alu3, kAbsent, 4, 3, "BFE_{UINT,INT} BFI_INT FMA MULADD_INT24 {CNDNE,FMA}_64 LERP_UINT {BIT,BYTE}_ALIGN_INT"},
    {Alu3, kAbsent, 14, 3, "SAD_ACCUM{,_HI}_UINT MULADD_UINT24"},
    {Alu3, 8, kAbsent, 3, "MULADD_64{,_M2,_M4,_D2} - MUL_LIT_{M2,M4,D2} - - - - - MULADD_IEEE_{M2,M4,D2}"},
    {Alu3, 0x10, 0x14, 3, "MULADD{,_M2,_M4,_D2,_IEEE}"},
    {Alu3, 0x18, 0x19, 3, "CND{E,GT,GE}"},
    {Alu3, 0x1c, 0x1c, 3, "CND{E,GT,GE}_INT"},
    {Alu3, 0x0c, 0x1f, 3, "MUL_LIT", Evergreen},

    // LDS and GDS share their numbers: buildTable adds the prefix.
    {Lds, kAbsent, 0, 2, "ADD SUB RSUB INC DEC {MIN,MAX}_INT {MIN,MAX}_UINT AND OR XOR - WRITE"},
    {Lds, kAbsent, 12, 3, "MSKOR - WRITE_REL WRITE2 CMP_STORE{,_SPF}"},
    {Lds, kAbsent, 18, 2, "{BYTE,SHORT}_WRITE"},
    {Lds, kAbsent, 32, 2, "{ADD,SUB,RSUB,INC,DEC,MIN_INT,MAX_INT,MIN_UINT,MAX_UINT,AND,OR,XOR}_RET - XCHG_RET"},
    {Lds, kAbsent, 44, 3, "MSKOR_RET - {XCHG_REL,XCHG2,CMP_XCHG,CMP_XCHG_SPF}_RET - - - READWRITE_RET"},
    {Lds, kAbsent, 50, 1, "READ{,_REL}_RET - - {BYTE,UBYTE,SHORT,USHORT}_READ_RET"},
    {Lds, kAbsent, 52, 2, "READ2_RET"},

    {Fetch, 0, 0, 0, "VFETCH SEMFETCH - LD GET_{TEXTURE_RESINFO,NUMBER_OF_SAMPLES,LOD,GRADIENTS_H,GRADIENTS_V,LERP}"},
    {Fetch, 10, 10, 0, "KEEP_GRADIENTS SET_GRADIENTS_{H,V} PASS SET_CUBEMAP_INDEX FETCH4"},
    {Fetch, 16, 16, 0, "SAMPLE{,_C}{,_G}{,_L,_LB,_LZ}"},
    {Fetch, kAbsent, 9, 0, "SET_TEXTURE_OFFSETS - - - - GET_BUFFER_RESINFO"},
    {Fetch, kAbsent, 0x15, 0, "GATHER4 - GATHER4_O - - - - - GATHER4_C - GATHER4_C_O"},
    {MemoryRead, 0, 0, 0, "READ_SCRATCH READ_REDUCT READ_MEM"},
    {MemoryRead, kAbsent, 5, 0, "TF_WRITE"},
    {Rat, kAbsent, 0, 0, "NOP STORE_{TYPED,RAW,RAW_FDENORM} CMPXCHG_{INT,FLT,FDENORM} ADD SUB RSUB"},
    {Rat, kAbsent, 10, 0, "{MIN,MAX}_{INT,UINT} AND OR XOR MSKOR {INC,DEC}_UINT STORE_{DWORD,SHORT,BYTE}"},
    {Rat, kAbsent, 32, 0, "NOP_RTN - XCHG{,_FDENORM}_RTN CMPXCHG_{INT,FLT,FDENORM}_RTN {ADD,SUB,RSUB}_RTN"},
    {Rat, kAbsent, 42, 0, "{MIN,MAX}_{INT,UINT}_RTN {AND,OR,XOR,MSKOR,INC_UINT,DEC_UINT}_RTN"},
};

void setAccess(Opcode& opcode, InstructionClass type, MemoryOperation operation, AddressSpace space) {
    opcode.type = type;
    opcode.memory = operation;
    opcode.space = space;
}

void classifyControlFlow(Opcode& opcode) {
    using enum InstructionClass;
    const std::string_view name = opcode.name;
    opcode.type = name == "WAIT_ACK" ? Wait : name.starts_with("EXPORT") ? Export : Control;
    if (name.starts_with("MEM_")) {
        setAccess(opcode, VectorMemory, MemoryOperation::Store,
                  name == "MEM_SCRATCH" ? AddressSpace::Scratch : AddressSpace::Buffer);
    }
    if (startsWithAny(name, {"LOOP_", "JUMP", "ELSE", "POP_JUMP"})) opcode.flow = Flow::Branch;
    if (name == "CALL") opcode.flow = Flow::Call;
    if (name == "RET") opcode.flow = Flow::Jump;
    if (name == "CF_END") opcode.flow = Flow::End;
    if (opcode.flow != Flow::Next) opcode.type = Branch;
}

void classify(VliwTable table, Opcode& opcode) {
    using enum InstructionClass;
    using enum MemoryOperation;
    const std::string_view name = opcode.name;
    if (table == ControlFlow || table == AluClause) {
        classifyControlFlow(opcode);
    } else if (table == Alu2 || table == Alu3) {
        opcode.type = name.starts_with("INTERP") ? Interpolation : name == "GROUP_BARRIER" ? Wait : VectorAlu;
    } else if (table == VliwTable::Lds || table == Gds) {
        const MemoryOperation operation = contains(name, "READ") ? Load : contains(name, "WRITE") ? Store : Atomic;
        setAccess(opcode, InstructionClass::Lds, operation, AddressSpace::Lds);
        opcode.accessBytes = contains(name, "BYTE") ? 1 : contains(name, "SHORT") ? 2 : 4;
        if (containsAny(name, {"2", "_REL"})) opcode.accessBytes = 8;
    } else if (table == MemoryRead || name.ends_with("FETCH")) {
        setAccess(opcode, VectorMemory, name == "TF_WRITE" ? Store : Load,
                  name == "READ_SCRATCH" ? AddressSpace::Scratch : AddressSpace::Buffer);
    } else if (startsWithAny(name, {"SET_", "KEEP_", "PASS", "GET_GRADIENTS"})) {
        opcode.type = Image;
    } else {
        setAccess(opcode, Image, name == "LD" ? Load : name.starts_with("GET_") ? Query : Sample, AddressSpace::Image);
    }
}

using Table = std::unordered_map<uint32_t, VliwOpcode>;

uint32_t keyOf(VliwTable table, size_t number) { return uint32_t(size_t(table) << 16 | number); }

Table buildTable(Generation generation) {
    Table opcodes;
    for (const Run& run : kRuns) {
        const int first = generation < Evergreen ? run.first : run.firstEvergreen;
        if (first == kAbsent) continue;
        const auto add = [&](VliwTable table, size_t number, const std::string& name) {
            VliwOpcode& opcode = opcodes[keyOf(table, number)] = {{.name = name}, run.sources};
            opcode.transcendental = run.transcendentalUntil != Gfx6 && generation <= run.transcendentalUntil;
            classify(table, opcode);
        };
        const std::vector<std::string> names = expandNames(run.names);
        for (size_t i = 0; i < names.size(); ++i) {
            if (names[i] == "-") continue;
            add(run.table, size_t(first) + i, (run.table == Lds ? "LDS_" : "") + names[i]);
            if (run.table == Lds) add(Gds, size_t(first) + i, "GDS_" + names[i]);
        }
    }
    return opcodes;
}

}  // namespace

const VliwOpcode* findVliwOpcode(Generation generation, VliwTable table, uint32_t number) {
    static const Table tables[] = {buildTable(R600), buildTable(R700), buildTable(Evergreen), buildTable(Cayman)};
    const Table& opcodes = tables[size_t(generation)];
    const auto found = opcodes.find(keyOf(table, number));
    return found == opcodes.end() ? nullptr : &found->second;
}

}  // namespace gpuscope::decode
