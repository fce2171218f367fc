"""A tree that would load CANN's closed tiling library gets ours, compiled against the tree's own declarations."""

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.builder.closed_library import without_closed_library
from ascbuild.files import write_files
from tests.support.projects import edit, write_scale

HEADER = """#pragma once
namespace optiling {
struct BatchmatmulCompileParas {};
struct BatchmatmulRunParas {
    int64_t ori_shape_m, ori_shape_n, ori_shape_k, batch;
    int32_t dtype_a, dtype_b, dtype_out, bias_dtype;
    bool trans_a_flag, trans_b_flag, bias_flag, vector_pre_conv_mode;
};
struct CacheTilingData {
    int64_t batch_dim, m_dim, n_dim, k_dim, m_l0, n_l0, k_l0, kal1_16, kbl1_16, m_al1, n_bl1, db_al1, db_bl1, db_l0c;
    int64_t tiling_id, bias_flag;
};
bool GenTiling(const std::string&, const BatchmatmulCompileParas&, BatchmatmulRunParas&, CacheTilingData&,
               gert::TilingContext*);
}
"""
ASKING = """for (const int64_t size : {1, 100, 5000}) {
        optiling::BatchmatmulRunParas given{size, 3000, size * 7, 2, ge::DT_INT8, ge::DT_INT8, ge::DT_FLOAT16};
        optiling::CacheTilingData got{};
        optiling::GenTiling("Product", {}, given, got, context);
        for (int i = 0; i < 14; ++i) printf("%ld ", (&got.batch_dim)[i]);
        puts("");
    }
    std::string dtypes;
    context->GetPlatformInfo()->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out", dtypes);
    puts(dtypes.c_str());
    context->SetTilingKey(0);"""


@pytest.mark.long
def test_its_tilings_fit_the_chip(tmp_path, build_dir):
    host = write_scale(tmp_path, "closed") / "op_host"
    files = {
        "op_cache_tiling.h": HEADER,
        "op_cache_tiling.cpp": '#include "legacy_common_manager.h"\n#error LegacyCommonMgr would load the library\n',
        "legacy_common_manager.h": "struct LegacyCommonMgr {};\n",
        "legacy_common_manager.cpp": "#error nothing needs the loader\n",
    }
    write_files((host / name, text) for name, text in files.items())
    includes = '#include "op_cache_tiling.h"\n#include "platform/platform_info.h"\n#include "log'
    edit(host / "closed_tiling.cpp", '#include "log', includes)
    edit(host / "closed_tiling.cpp", "context->SetTilingKey(0);", ASKING)
    project, x = Project(tmp_path, build_dir=build_dir), {"x": np.ones(8, np.float32)}
    *rows, dtypes = project.run("closed", x, soc="ascend910b", backend="cpu", show_tiling=True).tiling.log
    assert (len(rows), dtypes) == (3, "f32,s32,f16")
    for row in rows:
        batches, across, along, split, m, n, k, ka, kb, _, _, twice_a, twice_b, twice_c = map(int, row.split())
        assert 12 <= batches * across * along * split <= 24
        assert n % 2 == ka % k == kb % k == 0
        assert 2 * max(m, n) * k * 512 <= 65536 and twice_c * m * n * 1024 <= 131072
        assert (twice_a * m * ka + twice_b * n * kb) * 512 <= 524288


def test_the_loader_stays_for_another_user_and_a_trees_own_stub_is_kept(tmp_path):
    names = ("runtime_kb_api.cpp", "op_cache_tiling.cpp", "other.cpp", "legacy_common_manager.cpp")
    adapter, stub, other, loader = sources = [tmp_path / name for name in names]
    write_files((source, "" if source == stub else "LegacyCommonMgr") for source in sources)
    ours, *kept = without_closed_library(sources)
    assert (ours.name, ours != adapter, kept) == (adapter.name, True, [stub, other, loader])
    assert without_closed_library([adapter, stub, loader]) == [ours, stub]


def test_a_tree_s_stubs_give_way_too(tmp_path):
    stub, own = (tmp_path / folder / "op_cache_tiling.cpp" for folder in ("common/stub/op_tiling", "demo/op_host"))
    replaced, kept = without_closed_library([stub, own])
    assert (replaced.parts[-2:], kept) == (("closed_library", stub.name), own)
