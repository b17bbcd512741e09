"""What AMD's headers leave unsaid: which enum a field takes, and which fields are floats or addresses."""

import re
from collections.abc import Container

# Patterns of "REGISTER.FIELD"; the first that matches holds. A register with no fields has the one field VALUE.
FIELD_TYPES = [
    (r"PA_CL_(VPORT|UCP|GB|POINT)_.*|PA_SC_VPORT_ZM.*|CB_BLEND_(RED|GREEN|BLUE|ALPHA)\..*", "float"),
    (r"PA_SU_POLY_OFFSET_(CLAMP|FRONT|BACK).*|DB_DEPTH_(CLEAR|BOUNDS_M..)\..*|VGT_HOS_M.._TESS_LEVEL\..*", "float"),
    (r"SX_ALPHA_REF\..*|TD_.*_BORDER_(COLOR_)?(RED|GREEN|BLUE|ALPHA)\..*", "float"),
    (r"CB_(FOG|CLEAR)_(RED|GREEN|BLUE|ALPHA)\..*", "float"),
    (r"(SPI_SHADER|COMPUTE)_(PGM|TBA|TMA|USER_DATA_ADDR|DISPATCH_SCRATCH_BASE)_(LO|HI)(_\w+)?\..*", "address"),
    (r"CB_COLOR\d+_(BASE|CMASK|FMASK|DCC_BASE|CMASK_BASE|FMASK_BASE)(_EXT)?\..*|CB_IMMED\d+_BASE\..*", "address"),
    (r"DB_(DEPTH|HTILE_DATA|(Z|STENCIL)_(READ|WRITE))_BASE(_HI)?\..*|TA_(CS_)?BC_BASE_ADDR(_HI)?\..*", "address"),
    (r"VGT_(DMA|TF_MEMORY)_BASE(_HI)?\..*|VGT_STRMOUT_BUFFER_BASE_\d\..*|CP_COHER_BASE(_HI)?\..*", "address"),
    (r"SQ_PGM_START_..\..*|SQ_ALU_CONST_CACHE_.*|SQ_\w+_RING_BASE\..*|SX_MEMORY_EXPORT_BASE\..*", "address"),
    (r"CB_COLOR\d_(TILE|FRAG)\..*|SQ_CONST_MEM_BASE\..*|SX_SCATTER_EXPORT_BASE\..*", "address"),
    (r"SPI_(GFX_SCRATCH_BASE_(LO|HI)|ATTRIBUTE_RING_BASE)\..*", "address"),
    (r"SQ_(BUF|IMG)_RSRC_WORD\d\.(BASE_ADDRESS(_HI)?|META_DATA_ADDRESS)", "address"),
    # Colour and depth blocks.
    (r"CB_BLEND\w+\.\w+_COMB_FCN", "CombFunc"),
    (r"CB_BLEND\w+\.\w+BLEND", "BlendOp"),
    (r"SX_MRT\w+\.\w+_COMB_FCN", "SX_OPT_COMB_FCN"),
    (r"SX_MRT\w+\.\w+_OPT", "SX_BLEND_OPT"),
    (r"SX_PS_DOWNCONVERT\.MRT\d", "SX_DOWNCONVERT_FORMAT"),
    (r"CB_COLOR_CONTROL\.MODE", "CBMode"),
    (r"CB_COLOR\d_INFO\.FORMAT", "ColorFormat"),
    (r".*\.NUMBER_TYPE", "SurfaceNumber"),
    (r".*\.COMP_SWAP", "SurfaceSwap"),
    (r"CB_.*\.ENDIAN", "SurfaceEndian"),
    (r".*\.BLEND_OPT_D\w+", "BlendOpt"),
    (r".*\.CMASK_ADDR_TYPE", "CmaskAddr"),
    (r".*\.(COLOR_|FMASK_)?SW_MODE", "SWIZZLE_MODE_ENUM"),
    (r"DB_Z_INFO\.FORMAT", "ZFormat"),
    (r"DB_STENCIL_INFO\.FORMAT", "StencilFormat"),
    (r".*\.(ZFUNC|STENCILFUNC(_BF)?|COMPAREFUNC\d|HIZ_ZFUNC)", "CompareFrag"),
    (r"DB_STENCIL_CONTROL\..*", "StencilOp"),
    (r".*\.Z_ORDER", "ZOrder"),
    (r".*\.CONSERVATIVE_Z_EXPORT", "ConservativeZExport"),
    (r".*\.FORCE_(HIZ_ENABLE|HIS_ENABLE\d|FULL_Z_RANGE)", "ForceControl"),
    (r".*\.FORCE_Z_LIMIT_SUMM", "ZLimitSumm"),
    (r".*\.PARTIAL_SQUAD_LAUNCH_CONTROL", "DbPSLControl"),
    (r"(DB|CB)_.*\.\w+_RD_POLICY", "ReadPolicy"),
    (r"(DB|CB)_.*\.\w+_WR_POLICY", "WritePolicy"),
    (r"CB_COLOR_CONTROL\.ROP3", "RasterOp"),
    (r"CB_.*\.MAX_(UN)?COMPRESSED_BLOCK_SIZE", "DccMaxBlock"),
    (r"CB_.*\.MIN_COMPRESSED_BLOCK_SIZE", "DccMinBlock"),
    (r"SX_BLEND_OPT_EPSILON\.MRT\d_EPSILON", "BlendEpsilon"),
    (r".*\.PUNCHOUT_MODE", "Punchout"),
    (r".*\.OREO_MODE", "OreoMode"),
    (r"DB_.*\.FAULT_BEHAVIOR", "DbPRTFaultBehavior"),
    # Tiling.
    (r".*\.ARRAY_MODE", "ArrayMode"),
    (r".*\.PIPE_CONFIG", "PipeConfig"),
    (r".*\.TILE_SPLIT", "TileSplit"),
    (r".*\.BANK_WIDTH", "BankWidth"),
    (r".*\.BANK_HEIGHT", "BankHeight"),
    (r".*\.MACRO_TILE_ASPECT", "MacroTileAspect"),
    (r"(DB_DEPTH_INFO|GB_\w*TILE_MODE\d+)\.NUM_BANKS", "NumBanks"),
    (r".*\.MICRO_TILE_MODE_NEW", "MicroTileMode"),
    # Geometry.
    (r"VGT_EVENT_INITIATOR\.EVENT_TYPE", "VGT_EVENT_TYPE"),
    (r".*\.PRIM_TYPE", "VGT_DI_PRIM_TYPE"),
    (r".*\.SOURCE_SELECT", "VGT_DI_SOURCE_SELECT"),
    (r".*\.MAJOR_MODE", "VGT_DI_MAJOR_MODE_SELECT"),
    (r"VGT_.*\.INDEX_TYPE", "VGT_INDEX_TYPE_MODE"),
    (r"VGT_.*\.SWAP_MODE", "VGT_DMA_SWAP_MODE"),
    (r"VGT_.*\.BUF_TYPE", "VGT_DMA_BUF_TYPE"),
    (r"VGT_.*\.RDREQ_POLICY", "VGT_RDREQ_POLICY"),
    (r"VGT_SHADER_STAGES_EN\.(LS|HS|ES|GS|VS)_EN", r"VGT_STAGES_\1_EN"),
    (r"VGT_GS_MODE\.MODE", "VGT_GS_MODE_TYPE"),
    (r".*\.CUT_MODE", "VGT_GS_CUT_MODE"),
    (r".*\.OUTPRIM_TYPE(_\d)?", "VGT_GS_OUTPRIM_TYPE"),
    (r"VGT_TF_PARAM\.TYPE", "VGT_TESS_TYPE"),
    (r"VGT_TF_PARAM\.PARTITIONING", "VGT_TESS_PARTITION"),
    (r"VGT_TF_PARAM\.TOPOLOGY", "VGT_TESS_TOPOLOGY"),
    (r"VGT_TF_PARAM\.DISTRIBUTION_MODE", "VGT_DIST_MODE"),
    (r"VGT_TF_PARAM\.DETECT_(ONE|ZERO)", r"VGT_DETECT_\1"),
    (r".*\.OFFCHIP_GRANULARITY", "OffchipGranularity"),
    # Rasteriser and shader exports.
    (r"PA_SU_SC_MODE_CNTL\.POLY_MODE", "PolygonMode"),
    (r"PA_SU_SC_MODE_CNTL\.POLYMODE_\w+", "PolygonPrimitive"),
    (r"PA_SU_VTX_CNTL\.ROUND_MODE", "VertexRounding"),
    (r".*\.BINNING_MODE", "BinningMode"),
    (r".*\.BIN_SIZE_._EXTEND", "BinSizeExtend"),
    (r".*\.COVERAGE_TO_SHADER_SELECT", "CovToShaderSel"),
    (r".*\.PNT_SPRITE_OVRD_.", "SPI_PNT_SPRITE_OVERRIDE"),
    (r".*\.(COL\d|Z)_EXPORT_FORMAT", "SPI_SHADER_EX_FORMAT"),
    (r".*\.(POS|IDX)\d_EXPORT_FORMAT", "SPI_SHADER_FORMAT"),
    (r"PA_SU_VTX_CNTL\.QUANT_MODE", "VertexPrecision"),
    (r".*\.FLOAT_MODE", "FloatMode"),
    (r".*\.BIN_MAPPING_MODE", "BinMapMode"),
    (r".*\.UNCERTAINTY_REGION_MODE", "ScUncertaintyRegionMode"),
    (r"PA_.._VRS_\w*CNTL\.\w+_COMBINER_MODE", "VRSCombinerModeSC"),
    (r"PA_SC_VRS_OVERRIDE_CNTL\.VRS_RATE", "VRSrate"),
    # Descriptors.
    (r"SQ_IMG.*\.BC_SWIZZLE", "BorderSwizzle"),
    (r"SQ_.*\.DST_SEL_.", "SQ_SEL_XYZW01"),
    (r"SQ_(BUF|IMG)_.*\.(DATA|NUM)_FORMAT", r"\1_\2_FORMAT"),
    (r"SQ_(BUF|IMG)_RSRC.*\.TYPE", r"SQ_RSRC_\1_TYPE"),
    (r"SQ_IMG.*\.CLAMP_.", "SQ_TEX_CLAMP"),
    (r"SQ_IMG.*\.DEPTH_COMPARE_FUNC", "SQ_TEX_DEPTH_COMPARE"),
    (r"SQ_IMG.*\.FILTER_MODE", "SQ_IMG_FILTER_TYPE"),
    (r"SQ_IMG.*\.(XY|Z|MIP)(_M..)?_FILTER", r"SQ_TEX_\1_FILTER"),
    (r"SQ_IMG.*\.BORDER_COLOR_TYPE", "SQ_TEX_BORDER_COLOR"),
]
PATTERNS = [(re.compile(pattern), kind) for pattern, kind in FIELD_TYPES]

# The kernel has no fields for most registers up to Cayman. These have the same as on GFX6.
_ALL = (
    r"CP_STRMOUT_CNTL|DB_ALPHA_TO_MASK|DB_SRESULTS_\w+|CB_COLOR[0-7]_VIEW|CB_(TARGET|SHADER)_MASK|SPI_INTERP_CONTROL_0"
    r"|PA_CL_(CLIP|VTE|VS_OUT|NANINF)_CNTL|PA_SU_(SC_MODE_CNTL|POINT_SIZE|POINT_MINMAX|LINE_CNTL|VTX_CNTL)"
    r"|PA_SU_POLY_OFFSET_DB_FMT_CNTL|PA_SC_(LINE_STIPPLE|LINE_CNTL|CLIPRECT_\w+|\w+_SCISSOR_\w+|WINDOW_OFFSET)"
    r"|VGT_(PRIMITIVE_TYPE|HOS_\w+|GROUP_\w+|GS_OUT_PRIM_TYPE|PRIMITIVEID_EN|MULTI_PRIM_IB_RESET_EN|GS_MAX_VERT_OUT)"
    r"|VGT_(REUSE_OFF|VTX_CNT_EN|OUTPUT_PATH_CNTL)"
)
_EVERGREEN = _ALL + (
    r"|DB_(COUNT_CONTROL|DEPTH_SIZE|DEPTH_SLICE|RENDER_OVERRIDE|PRELOAD_CONTROL|EQAA)|CB_COLOR_CONTROL"
    r"|CB_COLOR[0-7]_(PITCH|SLICE|CMASK_SLICE|FMASK_SLICE)|PA_SC_(MODE_CNTL_[01]|AA_CONFIG|EDGERULE|CENTROID_\w+)"
    r"|PA_SC_AA_(SAMPLE_LOCS_PIXEL|MASK_X)\w+|PA_SU_HARDWARE_SCREEN_OFFSET|IA_MULTI_VGT_PARAM"
    r"|VGT_(SHADER_STAGES_EN|LS_HS_CONFIG|GS_INSTANCE_CNT|STRMOUT_CONFIG|STRMOUT_BUFFER_CONFIG|TF_PARAM)"
)
SHARED_WITH_GFX6 = {"r600": _ALL, "r700": _ALL, "evergreen": _EVERGREEN, "cayman": _EVERGREEN}


def field_type(register: str, field: str, enums: Container[str]) -> str:
    if register.startswith("PA_SC_RASTER_CONFIG"):
        # Its enums are named for its fields: SE_PAIR_XSEL takes SePairXsel.
        kind = re.sub(r"_PKR\d", "", field).title().replace("_", "")
        return kind if kind in enums else ""
    for pattern, template in PATTERNS:
        if match := pattern.fullmatch(f"{register}.{field}"):
            kind = match.expand(template)
            return kind if kind in ("float", "address") or kind in enums else ""
    return ""
