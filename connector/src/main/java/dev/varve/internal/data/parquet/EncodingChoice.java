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
 * Chooses each column's encoding: a dictionary while that pays, then deltas for integers and plain for the rest. Deltas
 * make ascending times and ids nearly free, and cost random integers nothing after compression.
 */
final class EncodingChoice implements ValuesWriterFactory {
    private static final int FIRST_SLAB = 1024;
    private static final int DICTIONARY_BYTES = 1 << 20;
    private static final ByteBufferAllocator HEAP = new HeapByteBufferAllocator();

    /** An entry takes about 64 bytes of heap. Past this many in one row group, the large dictionaries stop growing. */
    private static final int ALL_ENTRIES = 1 << 20;

    /** One dictionary's part of the row group's entries. */
    private final class Share {
        private int counted;

        boolean isExceededBy(int entries) {
            allEntries += entries - counted;
            counted = entries;
            return allEntries > ALL_ENTRIES && entries > ALL_ENTRIES / columns;
        }
    }

    private final int pageBytes;
    private final int columns;
    private long allEntries;

    EncodingChoice(int pageBytes, int columns) {
        this.columns = columns;
        this.pageBytes = Math.max(pageBytes, FIRST_SLAB);
    }

    @Override
    public void initialize(ParquetProperties properties) {}

    /** Must be called when a row group ends. */
    void forgetDictionaries() {
        allEntries = 0;
    }

    @Override
    @SuppressWarnings("deprecation")
    public ValuesWriter newValuesWriter(ColumnDescriptor column) {
        Encoding ids = Encoding.RLE_DICTIONARY;
        Encoding entries = Encoding.PLAIN;
        Share share = new Share();
        return switch (column.getPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> new BooleanPlainValuesWriter();
            case INT32 ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainIntegerDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || share.isExceededBy(getDictionarySize());
                            }
                        },
                        new DeltaBinaryPackingValuesWriterForInteger(FIRST_SLAB, pageBytes, HEAP));
            case INT64 ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainLongDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || share.isExceededBy(getDictionarySize());
                            }
                        },
                        new DeltaBinaryPackingValuesWriterForLong(FIRST_SLAB, pageBytes, HEAP));
            case FLOAT ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainFloatDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || share.isExceededBy(getDictionarySize());
                            }
                        },
                        plain());
            case DOUBLE ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainDoubleDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || share.isExceededBy(getDictionarySize());
                            }
                        },
                        plain());
            case BINARY ->
                FallbackValuesWriter.of(
                        new DictionaryValuesWriter.PlainBinaryDictionaryValuesWriter(
                                DICTIONARY_BYTES, ids, entries, HEAP) {
                            @Override
                            public boolean shouldFallBack() {
                                return super.shouldFallBack() || share.isExceededBy(getDictionarySize());
                            }
                        },
                        plain());
            case FIXED_LEN_BYTE_ARRAY, INT96 ->
                new FixedLenByteArrayPlainValuesWriter(
                        column.getPrimitiveType().getTypeLength(), FIRST_SLAB, pageBytes, HEAP);
        };
    }

    private ValuesWriter plain() {
        return new PlainValuesWriter(FIRST_SLAB, pageBytes, HEAP);
    }
}
