//! Large tables in huge pages, which are quicker to fill, to pass over and to give back.

use memmap2::MmapMut;
use ndarray::Array2;

/// Zeros that go back to the system when they are dropped. `None` if it has no room.
pub fn anonymous(bytes: usize) -> Option<MmapMut> {
    let memory = MmapMut::map_anon(bytes).ok()?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Some(memory)
}

/// A table of zeros that is about to be filled.
pub fn zeros(rows: usize, width: usize) -> Array2<f64> {
    let mut table = Array2::zeros((rows, width));
    ask_for_huge_pages(table.as_slice_mut().unwrap_or_default());
    table
}

/// A list of zeros that is about to be filled.
pub fn list<T: Clone + Default>(len: usize) -> Vec<T> {
    let mut list = vec![T::default(); len];
    ask_for_huge_pages(&mut list);
    list
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let before = values.as_ptr().align_offset(HUGE_PAGE).min(values.len());
    let bytes = size_of_val(&values[before..]) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        #[allow(unsafe_code)]
        // SAFETY: the range is page-aligned and lies within `values`, and this advice changes no contents.
        let _ = unsafe {
            rustix::mm::madvise(values[before..].as_mut_ptr().cast(), bytes, rustix::mm::Advice::LinuxHugepage)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}
