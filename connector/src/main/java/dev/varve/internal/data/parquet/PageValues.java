package dev.varve.internal.data.parquet;

import java.util.function.LongConsumer;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.jspecify.annotations.Nullable;

/** The values of one column, other than NULL, that wait to be encoded as a page. */
sealed interface PageValues permits NumberValues, BinaryValues {
    int count();

    /** The size of the values in the plain encoding. */
    long plainBytes();

    /** The memory that is kept for the values of the next pages too. */
    long capacityBytes();

    /** Frees that memory. There must be no values. */
    void shrink();

    /**
     * Widens the statistics to cover the values.
     *
     * @param ids the values' ids in a dictionary, if they have any. They show which values are repeats.
     */
    void describe(Statistics<?> statistics, long @Nullable [] ids);

    /** Passes on the hash that a bloom filter has for each value. */
    void hash(BloomFilter hasher, LongConsumer hashes);

    /** Looks up each value, and adds those that are new. Returns false as soon as the dictionary is full. */
    boolean lookUp(PageDictionary dictionary, long[] ids);

    /** Writes the values without a dictionary, and returns the encoding. Afterwards they can only be cleared. */
    Encoding writeTo(PageBytes out);

    void clear();
}
