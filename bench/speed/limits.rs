//! What the hardware allows. Usage: `limits TEXT TABLE`
//!
//! Prints the seconds that one thread takes to read TEXT and find where its words start, and the
//! nanoseconds for each prefetched read at a random place of TABLE, mapped as a model is.

use std::ffi::c_void;
use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::time::Instant;

unsafe extern "C" {
    fn mmap(
        address: *mut c_void,
        length: usize,
        protection: i32,
        flags: i32,
        file: i32,
        offset: i64,
    ) -> *mut c_void;
    fn madvise(address: *mut c_void, length: usize, advice: i32) -> i32;
}

fn splitting(path: &str) -> f64 {
    let (start, mut file, mut buffer, mut words) = (
        Instant::now(),
        File::open(path).unwrap(),
        vec![0; 128 << 10],
        0u64,
    );
    while let length @ 1.. = file.read(&mut buffer).unwrap() {
        let starts = buffer[..length]
            .iter()
            .zip(&buffer[1..length])
            .map(|(&a, &b)| u32::from((a <= b' ') & (b > b' ')));
        words += u64::from(starts.sum::<u32>());
    }
    black_box(words);
    start.elapsed().as_secs_f64()
}

fn random_reads(path: &str) -> f64 {
    const READS: usize = 10_000_000;
    const BATCH: usize = 32;
    let file = File::open(path).unwrap();
    let length = file.metadata().unwrap().len() as usize;
    // SAFETY: the file is mapped whole, read-only and shared, with huge pages, and nothing alters it meanwhile.
    let table = unsafe {
        let address = mmap(std::ptr::null_mut(), length, 1, 1, file.as_raw_fd(), 0);
        assert_ne!(address as isize, -1);
        madvise(address, length, 14);
        std::slice::from_raw_parts(address.cast::<u8>(), length)
    };
    let (start, mut state, mut places) = (Instant::now(), 1u64, [0; BATCH]);
    for turn in 0..READS {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let place = ((u128::from(state) * length as u128) >> 64) as usize;
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch(
                table[place..].as_ptr().cast(),
                std::arch::x86_64::_MM_HINT_T0,
            );
        }
        black_box(table[std::mem::replace(&mut places[turn % BATCH], place)]);
    }
    start.elapsed().as_secs_f64() * 1e9 / READS as f64
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    println!(
        "{} {}",
        splitting(&arguments[1]),
        random_reads(&arguments[2])
    );
}
