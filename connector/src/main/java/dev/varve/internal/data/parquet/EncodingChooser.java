package dev.varve.internal.data.parquet;

import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.dictionary.DictionaryValuesWriter;
import org.apache.parquet.column.values.factory.ValuesWriterFactory;
import org.apache.parquet.column.values.fallback.FallbackValuesWriter;
import org.apache.parquet.column.values.plain.BooleanPlainValuesWriter;
import org.apache.parquet.column.values.plain.FixedLenByteArrayPlainValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;

/**
 * Chooses each column's encoding. A column uses a dictionary as long as that saves space. After that, integers use
 * deltas and other types use the plain encoding. Deltas store ascending times and ids in very few bytes, and random
 * integers are no larger with them after compression.
 */
final class EncodingChooser implements ValuesWriterFactory {
    private static final int INITIAL_BUFFER_BYTES = 1024;
    private static final int DICTIONARY_BYTES = 1 << 20;
    private static final ByteBufferAllocator HEAP = new HeapByteBufferAllocator();

    /**
     * Large dictionaries stop growing once all dictionaries of a row group have this many entries together. An entry
     * takes about 64 bytes of heap.
     */
    private static final int MAX_TOTAL_ENTRIES = 1 << 20;

    /**
     * Counts one dictionary's entries. The dictionary must stop growing if the row group has too many entries and this
     * dictionary has more than an equal share of them.
     */
    private final class DictionaryLimit {
        private int counted;

        boolean isExceededBy(int entries) {
            totalEntries += entries - counted;
            counted = entries;
            return totalEntries > MAX_TOTAL_ENTRIES && entries > MAX_TOTAL_ENTRIES / columns;
        }
    }

    private final int pageBytes;
    private final int columns;
    private long totalEntries;

    EncodingChooser(int pageBytes, int columns) {
        this.columns = columns;
        this.pageBytes = Math.max(pageBytes, INITIAL_BUFFER_BYTES);
    }

    @Override
    public void initialize(ParquetProperties properties) {}

    /** The writer must call this when a row group ends, because the next row group starts with empty dictionaries. */
    void resetEntryCount() {
        totalEntries = 0;
    }

    @Override
    @SuppressWarnings("deprecation")
    public ValuesWriter newValuesWriter(ColumnDescriptor column) {
        Encoding ids = Encoding.RLE_DICTIONARY;
        Encoding entries = Encoding.PLAIN;
        DictionaryLimit limit = new DictionaryLimit();
        return switch (column.getPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> new BooleanPlainValuesWriter();
            case INT32 ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainIntegerDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || limit.isExceededBy(getDictionarySize());
                            }
                        },
                        new DeltaBinaryPackingValuesWriterForInteger(INITIAL_BUFFER_BYTES, pageBytes, HEAP));
            case INT64 ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainLongDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || limit.isExceededBy(getDictionarySize());
                            }
                        },
                        new DeltaBinaryPackingValuesWriterForLong(INITIAL_BUFFER_BYTES, pageBytes, HEAP));
            case FLOAT ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainFloatDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || limit.isExceededBy(getDictionarySize());
                            }
                        },
                        plain());
            case DOUBLE ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainDoubleDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || limit.isExceededBy(getDictionarySize());
                            }
                        },
                        plain());
            case BINARY ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainBinaryDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || limit.isExceededBy(getDictionarySize());
                            }
                        },
                        plain());
            case FIXED_LEN_BYTE_ARRAY, INT96 ->
                new FixedLenByteArrayPlainValuesWriter(
                        column.getPrimitiveType().getTypeLength(), INITIAL_BUFFER_BYTES, pageBytes, HEAP);
        };
    }

    private ValuesWriter plain() {
        return new PlainValuesWriter(INITIAL_BUFFER_BYTES, pageBytes, HEAP);
    }
}
