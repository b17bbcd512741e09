// Numbers are from AMD's Southern Islands and Sea Islands ISA manuals, names as LLVM spells them.
#include "decode/isa/gfx6_opcodes.h"

#include <unordered_map>

#include "decode/isa/name_patterns.h"
#include "decode/isa/opcode.h"

namespace gpuscope::decode {
namespace {

using enum GcnEncoding;
using enum Generation;

// A signature has a character for each operand: a count of registers, 'd' for the width of the name's first type,
// 's' for that of its last, 'S' for twice that, and 'm' for what a memory instruction moves.
struct Run {
    GcnEncoding encoding;
    uint16_t first;
    std::string_view signature;
    std::string_view names;
    Generation since = Gfx6;
};

#define FLOAT_TESTS "{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,tru}"
#define INTEGER_TESTS "{f,lt,eq,le,gt,ne,ge,t}"
#define LOADS "load_{ubyte,sbyte,ushort,sshort,dword,dwordx2,dwordx4}"
#define ATOMICS "atomic_{smin,umin,smax,umax,and,or,xor,inc,dec,fcmpswap,fmin,fmax}"
#define DS_UPDATES(infix, bits)                                                                                 \
    "ds_{add,sub,rsub,inc,dec}" infix "_u" bits " ds_{min,max}" infix "_i" bits " ds_{min,max}" infix "_u" bits \
    " ds_{and,or,xor}" infix "_b" bits

constexpr Run kRuns[] = {
    {Sop2, 0, "dss", "s_{add,sub}_u32 s_{add,sub}_i32 s_{addc,subb}_u32 s_{min,max}_{i32,u32} s_cselect_b{32,64}"},
    {Sop2, 14, "dss", "s_{and,or,xor,andn2,orn2,nand,nor,xnor}_b{32,64}"},
    {Sop2, 30, "ds1", "s_{lshl,lshr}_b{32,64} s_ashr_i{32,64}"},
    {Sop2, 36, "d11", "s_bfm_b{32,64} s_mul_i32"},
    {Sop2, 39, "ds1", "s_bfe_{u32,i32,u64,i64}"},
    {Sop2, 43, "022", "s_cbranch_g_fork"},
    {Sop2, 44, "111", "s_absdiff_i32"},
    {Sopk, 0, "1", "s_movk_i32 - s_cmovk_i32 s_cmpk_{eq,lg,gt,ge,lt,le}_i32 s_cmpk_{eq,lg,gt,ge,lt,le}_u32"},
    {Sopk, 15, "1", "s_{addk,mulk}_i32 - s_{get,set}reg_b32 - s_setreg_imm32_b32"},
    {Sopk, 17, "2", "s_cbranch_i_fork"},
    {Sop1, 3, "ds", "s_{mov,cmov,not,wqm,brev}_b{32,64} s_{bcnt0,bcnt1,ff0,ff1,flbit}_i32_b{32,64}"},
    {Sop1, 23, "ds", "s_flbit_i32{,_i64} s_sext_i32_i{8,16}"},
    {Sop1, 27, "d1", "s_bitset{0,1}_b{32,64}"},
    {Sop1, 31, "2", "s_getpc_b64"},
    {Sop1, 32, "02", "s_setpc_b64 - s_rfe_b64"},
    {Sop1, 33, "ds", "s_swappc_b64 - - s_{and,or,xor,andn2,orn2,nand,nor,xnor}_saveexec_b64"},
    {Sop1, 44, "ds", "s_{quadmask,movrels,movreld}_b{32,64} - - s_abs_i32"},
    {Sop1, 50, "01", "s_cbranch_join"},
    {Sopc, 0, "0s1", "s_cmp_{eq,lg,gt,ge,lt,le}_i32 s_cmp_{eq,lg,gt,ge,lt,le}_u32 s_bitcmp{0,1}_b32"},
    {Sopc, 14, "0s1", "s_bitcmp{0,1}_b64 s_setvskip"},
    {Sopp, 0, "01", "s_nop - s_branch - s_cbranch_{scc0,scc1,vccz,vccnz,execz,execnz} - s_setkill s_waitcnt"},
    {Sopp, 13, "01", "s_sethalt s_sleep s_setprio s_sendmsg s_sendmsghalt s_trap - s_{inc,dec}perflevel"},
    {Sopp, 23, "01", "s_cbranch_cdbg{sys,user,sys_or_user,sys_and_user}"},
    {Sopp, 1, "", "s_endpgm"},
    {Sopp, 10, "", "s_barrier"},
    {Sopp, 19, "", "s_icache_inv - - s_ttracedata"},
    {Smrd, 0, "m2", "s_load_dword{,x2,x4,x8,x16}"},
    {Smrd, 8, "m4", "s_buffer_load_dword{,x2,x4,x8,x16}"},
    {Smrd, 29, "", "s_dcache_inv_vol", Gfx7},
    {Smrd, 30, "2", "s_memtime"},
    {Smrd, 31, "", "s_dcache_inv"},

    {Vop2, 0, "111", "v_{cndmask,readlane,writelane}_b32 v_{add,sub,subrev,mac_legacy,mul_legacy,mul}_f32"},
    {Vop2, 9, "111", "v_mul{,_hi}_i32_i24 v_mul{,_hi}_u32_u24 v_{min_legacy,max_legacy,min,max}_f32 v_{min,max}_i32"},
    {Vop2, 19, "111", "v_{min,max}_u32 v_lshr{,rev}_b32 v_ashr{,rev}_i32 v_{lshl,lshlrev,and,or,xor,bfm}_b32"},
    {Vop2, 31, "111", "v_{mac,madmk,madak}_f32 v_{bcnt,mbcnt_lo,mbcnt_hi}_u32_b32 v_{add,sub,subrev}_i32"},
    {Vop2, 40, "111", "v_{addc,subb,subbrev}_u32 v_ldexp_f32 v_cvt_pk{accum_u8,norm_i16,norm_u16,rtz_f16}_f32"},
    {Vop2, 48, "111", "v_cvt_pk_{u16_u32,i16_i32}"},
    {Vop1, 0, "", "v_nop"},
    {Vop1, 1, "ds", "v_{mov,readfirstlane}_b32 v_cvt_{i32_f64,f64_i32,f32_i32,f32_u32,u32_f32,i32_f32}"},
    {Vop1, 10, "ds", "v_cvt_{f16_f32,f32_f16,rpi_i32_f32,flr_i32_f32,off_f32_i4,f32_f64,f64_f32}"},
    {Vop1, 17, "ds", "v_cvt_f32_ubyte{0,1,2,3} v_cvt_{u32_f64,f64_u32}"},
    {Vop1, 23, "ds", "v_{trunc,ceil,rndne,floor}_f64", Gfx7},
    {Vop1, 32, "ds", "v_{fract,trunc,ceil,rndne,floor,exp,log_clamp,log}_f32 v_rcp{_clamp,_legacy,,_iflag}_f32"},
    {Vop1, 44, "ds", "v_rsq{_clamp,_legacy,}_f32 v_{rcp,rsq}{,_clamp}_f64 v_sqrt_f{32,64} v_{sin,cos}_f32"},
    {Vop1, 55, "ds", "v_{not,bfrev}_b32 v_{ffbh_u32,ffbl_b32,ffbh_i32} v_{frexp_exp_i32,frexp_mant,fract}_f64"},
    {Vop1, 63, "ds", "v_frexp_{exp_i32,mant}_f32 - v_movrel{d,s,sd}_b32"},
    {Vop1, 65, "", "v_clrexcp"},
    {Vop1, 69, "ds", "v_{log,exp}_legacy_f32", Gfx7},
    {Vopc, 0x00, "2ss", "v_cmp{,x}_" FLOAT_TESTS "_f32 v_cmp{,x}_" FLOAT_TESTS "_f64"},
    {Vopc, 0x40, "2ss", "v_cmps{,x}_" FLOAT_TESTS "_f32 v_cmps{,x}_" FLOAT_TESTS "_f64"},
    {Vopc, 0x80, "2ss", "v_cmp_" INTEGER_TESTS "_i32 v_cmp_class_f32"},
    {Vopc, 0x90, "2ss", "v_cmpx_" INTEGER_TESTS "_i32 v_cmpx_class_f32"},
    {Vopc, 0xa0, "2ss", "v_cmp_" INTEGER_TESTS "_i64"},
    {Vopc, 0xa8, "221", "v_cmp_class_f64"},
    {Vopc, 0xb0, "2ss", "v_cmpx_" INTEGER_TESTS "_i64"},
    {Vopc, 0xb8, "221", "v_cmpx_class_f64"},
    {Vopc, 0xc0, "2ss", "v_cmp_" INTEGER_TESTS "_u32"},
    {Vopc, 0xd0, "2ss", "v_cmpx_" INTEGER_TESTS "_u32"},
    {Vopc, 0xe0, "2ss", "v_cmp_" INTEGER_TESTS "_u64"},
    {Vopc, 0xf0, "2ss", "v_cmpx_" INTEGER_TESTS "_u64"},
    {Vop3, 320, "dsss", "v_mad_{legacy_f32,f32,i32_i24,u32_u24} v_cube{id,sc,tc,ma}_f32 v_bfe_{u32,i32} v_bfi_b32"},
    {Vop3, 331, "dsss", "v_fma_f{32,64} v_lerp_u8 v_align{bit,byte}_b32 v_mullit_f32 v_{min,max,med}3_{f,i,u}32"},
    {Vop3, 346, "dsss", "v_sad_{u8,hi_u8,u16,u32} v_cvt_pk_u8_f32 v_div_fixup_f{32,64}"},
    {Vop3, 353, "221", "v_{lshl,lshr}_b64 v_ashr_i64 - - - - v_ldexp_f64"},
    {Vop3, 356, "dss", "v_{add,mul,min,max}_f64 - v_mul_{lo,hi}_u32 v_mul_{lo,hi}_i32"},
    {Vop3, 365, "dsss", "v_div_{scale,fmas}_f{32,64} v_msad_u8"},
    {Vop3, 370, "2212", "v_qsad_pk_u16_u8", Gfx7},
    {Vop3, 371, "2212", "v_mqsad_pk_u16_u8"},
    {Vop3, 372, "221", "v_trig_preop_f64"},
    {Vop3, 373, "4214", "v_mqsad_u32_u8", Gfx7},
    {Vop3, 374, "2112", "v_mad_{u64_u32,i64_i32}", Gfx7},
    {Vintrp, 0, "11", "v_interp_{p1,p2,mov}_f32"},

    {Ds, 0, "01s", DS_UPDATES("", "32") " - ds_write_b32 - - - - ds_{min,max}_f32"},
    {Ds, 12, "01ss", "ds_mskor_b32 - ds_write2{,st64}_b32 ds_cmpst_{b,f}32"},
    {Ds, 20, "", "ds_nop - - - ds_gws_sema_release_all", Gfx7},
    {Ds, 25, "01", "ds_gws_init - ds_gws_sema_br - ds_gws_barrier"},
    {Ds, 26, "", "ds_gws_sema_v - ds_gws_sema_p"},
    {Ds, 30, "011", "ds_write_b{8,16}"},
    {Ds, 32, "s1s", DS_UPDATES("_rtn", "32") " - ds_wrxchg_rtn_b32 - - - - ds_{min,max}_rtn_f32"},
    {Ds, 44, "s1ss", "ds_mskor_rtn_b32 - - - ds_cmpst_rtn_{b,f}32"},
    {Ds, 46, "S1ss", "ds_wrxchg2{,st64}_rtn_b32"},
    {Ds, 52, "1111", "ds_wrap_rtn_b32", Gfx7},
    {Ds, 54, "m1", "ds_read{,2,2st64}_b32 ds_read_{i8,u8,i16,u16}"},
    {Ds, 53, "11", "ds_swizzle_b32"},
    {Ds, 61, "1", "ds_consume ds_append"},
    {Ds, 63, "11", "ds_ordered_count"},
    {Ds, 64, "01s", DS_UPDATES("", "64") " - ds_write_b64 - - - - ds_{min,max}_f64"},
    {Ds, 76, "01ss", "ds_mskor_b64 - ds_write2{,st64}_b64 ds_cmpst_{b,f}64"},
    {Ds, 96, "s1s", DS_UPDATES("_rtn", "64") " - ds_wrxchg_rtn_b64 - - - - ds_{min,max}_rtn_f64"},
    {Ds, 108, "s1ss", "ds_mskor_rtn_b64 - - - ds_cmpst_rtn_{b,f}64"},
    {Ds, 110, "S1ss", "ds_wrxchg2{,st64}_rtn_b64"},
    {Ds, 118, "m1", "ds_read{,2,2st64}_b64"},
    {Ds, 126, "212", "ds_condxchg32_rtn_b64", Gfx7},
    {Ds, 128, "01", DS_UPDATES("_src2", "32") " - ds_write_src2_b32 - - - - ds_{min,max}_src2_f32"},
    {Ds, 192, "01", DS_UPDATES("_src2", "64") " - ds_write_src2_b64 - - - - ds_{min,max}_src2_f64"},
    {Ds, 222, "01m", "ds_write_b{96,128}", Gfx7},
    {Ds, 254, "m1", "ds_read_b{96,128}", Gfx7},

    {Mubuf, 0, "m", "buffer_{load,store}_format_{x,xy,xyz,xyzw} buffer_" LOADS " buffer_load_dwordx3"},
    {Mubuf, 24, "m", "buffer_store_byte - buffer_store_short - buffer_store_dword{,x2,x4,x3}"},
    {Mubuf, 48, "m", "buffer_atomic_{swap,cmpswap,add,sub} - buffer_" ATOMICS},
    {Mubuf, 80, "m", "buffer_atomic_{swap,cmpswap,add,sub}_x2 - buffer_" ATOMICS "_x2"},
    {Mubuf, 112, "", "buffer_wbinvl1_sc buffer_wbinvl1"},
    {Mubuf, 112, "", "buffer_wbinvl1_vol", Gfx7},
    {Mtbuf, 0, "m", "tbuffer_{load,store}_format_{x,xy,xyz,xyzw}"},
    {Flat, 8, "m", "flat_" LOADS " flat_load_dwordx3"},
    {Flat, 24, "m", "flat_store_byte - flat_store_short - flat_store_dword{,x2,x4,x3}"},
    {Flat, 48, "m", "flat_atomic_{swap,cmpswap,add,sub} - flat_" ATOMICS},
    {Flat, 80, "m", "flat_atomic_{swap,cmpswap,add,sub}_x2 - flat_" ATOMICS "_x2"},
    {Mimg, 0, "", "image_load{,_mip,_pck,_pck_sgn,_mip_pck,_mip_pck_sgn} - - image_store{,_mip,_pck,_mip_pck}"},
    {Mimg, 14, "", "image_get_resinfo image_atomic_{swap,cmpswap,add,sub,rsub} image_" ATOMICS},
    {Mimg, 32, "", "image_sample{,_c}{,_cl,_d,_d_cl,_l,_b,_b_cl,_lz}"},
    {Mimg, 48, "", "image_sample{,_c}{,_cl,_d,_d_cl,_l,_b,_b_cl,_lz}_o"},
    {Mimg, 64, "", "image_gather4{,_cl} - - image_gather4{_l,_b,_b_cl,_lz,_c,_c_cl} - - image_gather4_c_{l,b,b_cl,lz}"},
    {Mimg, 80, "", "image_gather4{,_cl}_o - - image_gather4{_l,_b,_b_cl,_lz,_c,_c_cl}_o"},
    {Mimg, 92, "", "image_gather4_c_{l,b,b_cl,lz}_o image_get_lod"},
    {Mimg, 104, "", "image_sample{,_c}_cd{,_cl} image_sample{,_c}_cd{,_cl}_o"},
};

uint8_t movedRegisters(std::string_view name) {
    if (text::contains(name, "format_")) return uint8_t(text::after(name, "format_").size());
    return uint8_t((gcnOpcode(name).accessBytes + 3) / 4 * (text::contains(name, "cmpswap") ? 2 : 1));
}

uint8_t widthOf(char code, std::string_view name) {
    if (text::isDigit(code)) return uint8_t(code - '0');
    if (code == 'm') return movedRegisters(name);
    std::vector<uint8_t> types;
    for (std::string_view part : text::split(name, '_'))
        if (part.size() > 1 && text::isDigit(part[1])) types.push_back(part.ends_with("64") ? 2 : 1);
    if (types.empty()) return 1;
    return uint8_t(code == 'd' ? types.front() : types.back() * (code == 'S' ? 2 : 1));
}

using Table = std::unordered_map<uint32_t, Gfx6Opcode>;

uint32_t keyOf(GcnEncoding encoding, size_t number) { return uint32_t(size_t(encoding) << 16 | number); }

Table buildTable(Generation generation) {
    Table table;
    for (const Run& run : kRuns) {
        if (generation < run.since) continue;
        const std::vector<std::string> names = expandNames(run.names);
        for (size_t i = 0; i < names.size(); ++i) {
            if (names[i] == "-") continue;
            Gfx6Opcode& opcode = table[keyOf(run.encoding, run.first + i)] = {names[i]};
            for (size_t k = 0; k < run.signature.size(); ++k) opcode.widths[k] = widthOf(run.signature[k], names[i]);
        }
    }
    return table;
}

}  // namespace

const Gfx6Opcode* findGfx6Opcode(Generation generation, GcnEncoding encoding, uint32_t number) {
    static const Table tables[] = {buildTable(Gfx6), buildTable(Gfx7)};
    const Table& table = tables[generation == Gfx7];
    const auto found = table.find(keyOf(encoding, number));
    return found == table.end() ? nullptr : &found->second;
}

}  // namespace gpuscope::decode
