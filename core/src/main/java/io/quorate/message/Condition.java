package io.quorate.message;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/**
 * What a replica says of its memory and of agreed time.
 *
 * @param usedBytes the service's own count
 * @param budgetBytes the service's budget; 0 until a heap is agreed
 * @param heapBytes this replica's own heap
 * @param agreedHeapBytes 0 until a heap is agreed
 * @param leadMillis how far agreed time is ahead of the date
 * @param skippedMillis how much agreed time has passed in shutdowns and forward jumps
 * @param warnings whole sentences
 */
public record Condition(
        long usedBytes,
        long budgetBytes,
        long heapBytes,
        long agreedHeapBytes,
        long leadMillis,
        long skippedMillis,
        List<String> warnings)
        implements Encodable {
    /** Of a replica that holds no state yet. */
    public static final Condition UNKNOWN = new Condition(0, 0, 0, 0, 0, 0, List.of());

    private static final int MOST_WARNINGS = 16;
    private static final int WARNING_BYTES = 1024;

    static Condition decode(Source source) throws MalformedException {
        return new Condition(
                source.getNatural(),
                source.getNatural(),
                source.getNatural(),
                source.getNatural(),
                source.getNatural(),
                source.getNatural(),
                source.getList(MOST_WARNINGS, warning -> warning.getString(WARNING_BYTES)));
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(usedBytes).putLong(budgetBytes).putLong(heapBytes).putLong(agreedHeapBytes);
        sink.putLong(leadMillis).putLong(skippedMillis).putInt(warnings.size());
        warnings.forEach(sink::putString);
    }
}
