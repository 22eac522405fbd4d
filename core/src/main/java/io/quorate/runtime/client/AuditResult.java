package io.quorate.runtime.client;

import io.quorate.Audit;
import io.quorate.message.ReplyMessage;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The result of an audit: the digest of each answering replica's state at one instance. */
record AuditResult(long instance, boolean agree, Map<Integer, String> digests) implements Audit {
    static AuditResult of(long instance, Map<Integer, ReplyMessage.AuditReport> reports) {
        Map<Integer, String> digests = new TreeMap<>();
        reports.forEach((id, report) -> {
            if (report.state() != null) {
                digests.put(id, report.state().toHex());
            }
        });
        return new AuditResult(
                instance, Set.copyOf(digests.values()).size() == 1, Collections.unmodifiableMap(digests));
    }
}
