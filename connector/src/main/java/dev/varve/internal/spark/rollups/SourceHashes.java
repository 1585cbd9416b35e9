package dev.varve.internal.spark.rollups;

import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.ContentVersions;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Computes a hash of all the inputs of one roll-up partition. It uses only metadata. */
record SourceHashes(List<String> inputs, ContentVersions source) {
    /** With {@code builtAlone}, the hash also records that the query saw no rows of any other partition. */
    String of(TimeRange times, boolean builtAlone) {
        String content = source.within(times).text() + (builtAlone ? " alone" : "");
        String parts = Stream.concat(inputs.stream(), Stream.of(content))
                .map(part -> part.length() + ":" + part)
                .collect(Collectors.joining());
        return DigestUtils.sha256Hex(parts).substring(0, 32);
    }
}
