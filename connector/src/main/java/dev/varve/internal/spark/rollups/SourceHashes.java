package dev.varve.internal.spark.rollups;

import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.ContentVersions;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Works out, from metadata alone, a hash of everything that one partition of a roll-up is computed from. */
record SourceHashes(List<String> inputs, ContentVersions source) {
    /** With {@code keptApart}, the hash also says that the query saw the rows of no other partition. */
    String of(TimeRange times, boolean keptApart) {
        String content = source.within(times).text() + (keptApart ? " alone" : "");
        String parts = Stream.concat(inputs.stream(), Stream.of(content))
                .map(part -> part.length() + ":" + part)
                .collect(Collectors.joining());
        return DigestUtils.sha256Hex(parts).substring(0, 32);
    }
}
