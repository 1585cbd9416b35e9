package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.storage.Pending;
import dev.varve.internal.storage.RangeReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Fetches ranges of remote files before one reader needs them. The reader says which ranges it expects to read.
 * Neighbouring ranges are joined into <b>blocks</b>, each block is one request, and the blocks are fetched side by side in
 * the order in which they were announced. The blocks in memory never exceed the budget.
 *
 * <p>A wrong announcement costs time but cannot change a result: whatever no block holds is read directly. Only the
 * reader's thread may use this class.
 */
public final class Prefetcher {
    private static final int MAX_BLOCK_BYTES = 4 << 20;
    private static final int MIN_BLOCK_BYTES = 64 << 10;

    /** Fetching a gap of this size takes less time than another request. */
    private static final int MAX_GAP_BYTES = 512 << 10;

    /** The bytes {@code [from, to)} of a file. */
    public record Range(FileBytes file, long from, long to) {
        long length() {
            return to - from;
        }
    }

    private static final class Block {
        final FileBytes file;
        final long from;
        long to;

        /** How many of the announced bytes have not been read yet. At 0, the block may give way to another. */
        long unread;

        /** Null until the request is sent. */
        @Nullable
        Pending<byte[]> bytes;

        Block(FileBytes file, long from, long to) {
            this.file = file;
            this.from = from;
            this.to = to;
        }

        long length() {
            return to - from;
        }
    }

    private final long budget;
    private final long blockBytes;
    private final ReadCounts counts;

    /** The blocks of each file by offset. They do not overlap. */
    private final Map<FileBytes, NavigableMap<Long, Block>> blocks = new HashMap<>();

    private final Set<Block> waiting = new LinkedHashSet<>();

    /** Fetched blocks that are no longer expected to be read. They stay until their memory is needed. */
    private final Set<Block> spent = new LinkedHashSet<>();

    private long heldBytes;

    public Prefetcher(long budget, ReadCounts counts) {
        this.budget = budget;
        this.counts = counts;
        blockBytes = Math.max(MIN_BLOCK_BYTES, Math.min(MAX_BLOCK_BYTES, budget / 8));
    }

    /**
     * Announces ranges. Each list is read from first to last, and all lists are read at the same pace, as the pages of
     * several columns are. If they are too large to hold together, the first part of every list is fetched first.
     */
    public void expect(List<List<Range>> lists) {
        long total =
                lists.stream().flatMap(List::stream).mapToLong(Range::length).sum();
        long parts = 1 + total / Math.max(blockBytes, budget / 4);
        NavigableMap<Long, Map<FileBytes, List<Range>>> byPart = new TreeMap<>();
        for (List<Range> list : lists) {
            double length = list.stream().mapToLong(Range::length).sum();
            long before = 0;
            for (Range range : list) {
                byPart.computeIfAbsent((long) (parts * (before / length)), unused -> new LinkedHashMap<>())
                        .computeIfAbsent(range.file(), unused -> new ArrayList<>())
                        .add(range);
                before += range.length();
            }
        }
        byPart.values().forEach(part -> part.forEach(this::addBlocks));
        startWaitingBlocks();
    }

    /** As {@link #expect}, but first withdraws what was announced for some files. What was fetched can still be read. */
    public void expectInstead(Collection<FileBytes> files, List<List<Range>> lists) {
        files.forEach(file -> List.copyOf(blocksOf(file).values()).forEach(this::markSpent));
        expect(lists);
    }

    /** Drops the blocks of a file, and cancels their requests. */
    public void drop(FileBytes file) {
        List.copyOf(blocksOf(file).values()).forEach(this::remove);
        blocks.remove(file);
    }

    /** Sends the next requests, as far as the budget allows. A quarter is kept for blocks that are read out of turn. */
    public void startWaitingBlocks() {
        while (!waiting.isEmpty() && tryStart(waiting.iterator().next(), budget - budget / 4)) {
            // Starting a block removes it from the waiting ones.
        }
    }

    /** Whether a byte is in memory or on its way. */
    boolean holds(FileBytes file, long offset) {
        Block block = blockAt(file, offset);
        return block != null && (block.bytes != null || tryStart(block, budget));
    }

    void read(FileBytes file, long offset, byte[] target, int length) {
        long end = offset + length;
        for (long position = offset; position < end; ) {
            Block block = blockAt(file, position);
            if (block == null) {
                Long next = blocksOf(file).higherKey(position);
                int count = (int) (Math.min(end, next == null ? end : next) - position);
                fetchNow(file, position, target, (int) (position - offset), count);
                position += count;
                continue;
            }
            int count = (int) (Math.min(end, block.to) - position);
            if (block.bytes != null || tryStart(block, budget)) {
                System.arraycopy(
                        requireNonNull(block.bytes).get(),
                        (int) (position - block.from),
                        target,
                        (int) (position - offset),
                        count);
            } else {
                fetchNow(file, position, target, (int) (position - offset), count);
            }
            position += count;
            block.unread -= count;
            if (block.unread <= 0) {
                markSpent(block);
                startWaitingBlocks();
            }
        }
    }

    private void fetchNow(FileBytes file, long offset, byte[] target, int targetOffset, int length) {
        counts.addFetch(length);
        file.storage().read(offset, target, targetOffset, length);
    }

    /** Makes blocks for the parts of the ranges that have none. A small file becomes one block. */
    private void addBlocks(FileBytes file, List<Range> ranges) {
        NavigableMap<Long, Block> ofFile = blocksOf(file);
        if (ofFile.isEmpty() && file.size() <= Math.min(2 * MAX_GAP_BYTES, blockBytes)) {
            addBlock(file, 0, file.size());
        }
        Block growing = null;
        ranges.sort(Comparator.comparingLong(Range::from));
        for (Range range : ranges) {
            long end = Math.min(range.to(), file.size());
            for (long position = Math.max(0, range.from()); position < end; ) {
                Block block = blockAt(file, position);
                if (block == null) {
                    block = growing != null && canGrow(growing, position)
                            ? growing
                            : addBlock(file, position, position);
                    Long next = ofFile.higherKey(position);
                    block.to = Math.min(Math.min(end, block.from + blockBytes), next == null ? end : next);
                    growing = block;
                }
                long count = Math.min(end, block.to) - position;
                block.unread += count;
                spent.remove(block);
                position += count;
            }
        }
    }

    private boolean canGrow(Block block, long position) {
        return position >= block.to
                && position - block.to <= Math.min(MAX_GAP_BYTES, blockBytes / 4)
                && position < block.from + blockBytes
                && Objects.equals(blocksOf(block.file).floorKey(position), block.from);
    }

    private Block addBlock(FileBytes file, long from, long to) {
        Block block = new Block(file, from, to);
        blocksOf(file).put(from, block);
        waiting.add(block);
        return block;
    }

    private boolean tryStart(Block block, long limit) {
        while (heldBytes + block.length() > limit && !spent.isEmpty()) {
            remove(spent.iterator().next());
        }
        if (heldBytes + block.length() > limit) {
            return false;
        }
        RangeReader storage = block.file.storage();
        long from = block.from;
        int length = (int) block.length();
        block.bytes = Pending.start(() -> {
            byte[] bytes = new byte[length];
            storage.read(from, bytes, 0, length);
            return bytes;
        });
        waiting.remove(block);
        heldBytes += length;
        counts.addFetch(length);
        return true;
    }

    private void markSpent(Block block) {
        block.unread = 0;
        if (block.bytes == null) {
            remove(block);
        } else {
            spent.add(block);
        }
    }

    private void remove(Block block) {
        blocksOf(block.file).remove(block.from);
        waiting.remove(block);
        spent.remove(block);
        if (block.bytes != null) {
            block.bytes.cancel();
            heldBytes -= block.length();
        }
    }

    private @Nullable Block blockAt(FileBytes file, long offset) {
        Map.Entry<Long, Block> before = blocksOf(file).floorEntry(offset);
        return before != null && offset < before.getValue().to ? before.getValue() : null;
    }

    private NavigableMap<Long, Block> blocksOf(FileBytes file) {
        return blocks.computeIfAbsent(file, unused -> new TreeMap<>());
    }
}
