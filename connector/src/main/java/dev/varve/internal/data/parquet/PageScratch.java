package dev.varve.internal.data.parquet;

/** The memory in which one page at a time is encoded. All columns of a row group share it. */
final class PageScratch {
    private final PageBytes page = new PageBytes();
    private long[] numbers = new long[0];

    PageBytes emptyPage() {
        page.truncate(0);
        return page;
    }

    /** An array with room for this many numbers, whose content is arbitrary. */
    long[] numbers(int count) {
        if (numbers.length < count) {
            numbers = new long[count];
        }
        return numbers;
    }
}
