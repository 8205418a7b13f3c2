"""A file that cannot be trusted gets exit status 2, one line with the place and the cause, and no result."""

import gzip
import re
import resource
import zlib
from pathlib import Path

import pytest

MIB = 1 << 20


def setting(name, value):
    return lambda data: re.sub(f"<{name}>[^<]*".encode(), f"<{name}>{value}".encode(), data, count=1)


def without(name):
    return lambda data: re.sub(f"(?s)<{name}>.*?</{name}>".encode(), b"", data, count=1)


def replaced(old, new):
    return lambda data: data.replace(old, new, 1)


def payload_line(change):
    def apply(data):
        lines = data.split(b"\n")
        lines[-100:-99] = change(lines[-100])
        return b"\n".join(lines)

    return apply


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def assert_refused(starsift, data, cause, command="run"):
    Path("bad").write_bytes(data)
    options = ["-o", "out.sah", "--backend", "cpu"] if command == "run" else []
    done = starsift(command, "bad", *options, status=2, preexec_fn=capped)
    assert re.search(f"(?m)^starsift: bad: .*{cause}", done.stderr), done.stderr
    assert [path.name for path in Path().iterdir()] == ["bad"]


WORKUNITS = [
    (lambda data: b"", "is empty"),
    (lambda data: b"PK\3\4" + bytes(99), "zip archive"),
    (lambda data: b"<html>Not found</html>", "neither a workunit nor a result"),
    (lambda data: data[:1500], r"line \d+: .*cut short inside <workunit_header>"),
    (lambda data: data[:-3000], r"line \d+: .*cut short"),
    (lambda data: gzip.compress(data)[:-100], "gzip data is cut short"),
    (lambda data: data + data, "a second workunit"),
    (replaced(b"setiathome_v8", b"astropulse_v7"), "Astropulse"),
    (lambda data: b"<workunit><workunit_header><dm_low>896</dm_low></workunit_header>", "Astropulse"),
    (payload_line(lambda line: []), "341 lines, not 342.*line is lost"),
    (payload_line(lambda line: [line, line]), "343 lines, not 342"),
    (payload_line(lambda line: [line[:-9]]), r"line \d+: .*55 characters, not 64"),
    (payload_line(lambda line: [b""]), r"line \d+: .*0 characters, not 64"),
    (payload_line(lambda line: [b">" + line + b"A"]), r"line \d+: .*66 characters, not 64"),
    (payload_line(lambda line: [b"a" + line[1:]]), r"line \d+: .*byte 0x61"),
    (payload_line(lambda line: [b"\t" + line[1:]]), "tabs"),
    (replaced(b"x-setiathome", b"base64"), 'encoding "base64"'),
    (setting("data_type", "ascii"), "<data_type>"),
    (setting("nsamples", 65536), "cut short.*<nsamples>"),
    (without("wu_bits_per_sample"), "too long.*<wu_bits_per_sample>"),
    (setting("wu_bits_per_sample", 1), "<wu_bits_per_sample> is 1"),
    (setting("nsamples", 40000), "<nsamples>.*power of two"),
    (setting("nsamples", 1 << 25), "<nsamples>.*limits"),
    (setting("nsamples", 1 << 14), "<nsamples>.*limits"),
    (setting("sample_rate", 0), r"line \d+: <sample_rate> is 0"),
    (setting("sample_rate", -9765.625), "<sample_rate> is -9765.625"),
    (setting("sample_rate", "9765,625"), "<sample_rate>.*decimal point"),
    (setting("true_angle_range", "nan"), "<true_angle_range>.*not a finite number"),
    (setting("spike_thresh", "1e999"), "<spike_thresh>.*not a finite number"),
    (setting("spike_thresh", ""), "<spike_thresh>.*not a finite number"),
    (setting("spike_thresh", "24</spike_thresh><spike_thresh>22"), "a second <spike_thresh>"),
    (replaced(b"</spike_thresh>", b""), "<spike_thresh> is never closed"),
    (without("true_angle_range"), r"line \d+: <data_desc> has no <true_angle_range>"),
    (without("subband_desc"), "no <subband_desc>"),
    (without("dec"), "<coordinate_t> has no <dec>"),
    (without("autocorr_fftlen"), "no <autocorr_fftlen>"),
    (without("autocorr_thresh"), "<autocorr_thresh> is missing"),
    (without("chirps"), "nothing would be searched"),
    (replaced(b"<chirp_parameter_t>", b""), "closes nothing"),
    (setting("time", 2458850), "point 2 of <coords>"),
    (setting("ifft_len", 0), "<ifft_len> is 0"),
    (setting("beam_width", 0), "<beam_width> is 0"),
    (setting("chirp_resolution", 0), "<chirp_resolution> is 0"),
    (setting("chirp_limit", 1e9), "pairs.*limit"),
    (setting("pot_min_slew", 0), "<pot_min_slew> is 0"),
    (setting("pot_overlap_factor", 1), "<pot_overlap_factor> is 1"),
    (setting("pulse_beams", 0.5), "never advance"),
    (setting("triplet_thresh", 0.001), "<triplet_thresh> is 0.001"),
    (setting("pulse_min", 50000), "<pulse_min> is more"),
    (setting("gauss_pot_length", 48), "<gauss_pot_length>.*power of two"),
    (setting("analysis_fft_lengths", 8188), "<analysis_fft_lengths>"),
    (setting("analysis_fft_lengths", 262136), "<analysis_fft_lengths>"),
    (setting("bsmooth_chunk_size", 65536), "<bsmooth_chunk_size>"),
    (setting("bsmooth_boxcar_length", 40000), "<bsmooth_boxcar_length>"),
    (setting("max_signals", 0), "<max_signals> is 0"),
    (setting("max_signals", 100001), "<max_signals>.*limits"),
    (setting("name", "x" * MIB), "limit of 1 MiB"),
    (setting("name", "&" * (MIB // 2)), "limit of 1 MiB"),
    (setting("name", "<a>" * 100), "nested"),
]

RESULTS = [
    (lambda data: data[: data.index(b"<best_spike>")], r"cut short after \d+ signals"),
    (lambda data: data[:-200], "cut short inside <best_"),
    (lambda data: data + data, "follows </result>"),
    (without("workunit_header"), "does not start with <workunit_header>"),
    (without("peak_power"), r"line \d+: <\w+> has no <peak_power>"),
    (setting("freq", "-nan"), r"line \d+: <freq>.*not a finite number"),
    (setting("fft_len", 0), "<fft_len> is 0"),
    (setting("fft_len", 100), "<fft_len>.*power of two"),
    (replaced(b"<spike>", b""), "</spike> closes nothing"),
    (replaced(b"</spike>", b""), "closes nothing in <spike>"),
    (lambda data: re.sub(rb"(?s)<best_spike>.*</best_spike>", rb"\g<0>\g<0>", data), "a second <best_spike>"),
    (replaced(b'"x-csv">', b'"x-csv">256,'), "<pot>"),
    (replaced(b'"x-csv">', b'"x-csv">' + b"1," * 512), "<pot>"),
]


@pytest.mark.parametrize(("damage", "cause"), WORKUNITS, ids=[cause for _, cause in WORKUNITS])
def test_a_bad_workunit(starsift, clean, damage, cause):
    assert_refused(starsift, damage(clean["workunit"]), cause)


@pytest.mark.parametrize(("damage", "cause"), RESULTS, ids=[cause for _, cause in RESULTS])
def test_a_bad_result(starsift, clean, damage, cause):
    assert_refused(starsift, damage(clean["result"]), cause, "inspect")


def test_a_result_given_as_a_workunit(starsift, clean):
    assert_refused(starsift, clean["result"], "a result, not a workunit")


def test_a_binary_payload_whose_line_ends_were_changed(starsift):
    binary = starsift("synth", "-o", "-", "--samples", 32768, "--encoding", "binary", text=False).stdout
    assert_refused(starsift, binary.replace(b"\n", b"\r\n"), "changed as if it were text")


def test_a_gzip_bomb(starsift):
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    assert_refused(starsift, first + block * 4096, "limit of 128 MiB after decompression")


def test_too_many_signals(starsift, clean):
    head = clean["result"].partition(b"</workunit_header>")[0] + b"</workunit_header>"
    names = "peak_power mean_power time ra decl freq detection_freq fft_len chirp_rate"
    spike = "<spike>" + "".join(f"<{name}>8</{name}>" for name in names.split()) + "</spike>"
    assert_refused(
        starsift, head + spike.encode() * 100001 + b"</result>", "limit of 100000 signals", "inspect"
    )
