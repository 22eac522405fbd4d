package io.quorate.catchup;

import io.quorate.host.ReplicaHost;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.protocol.vote.Decision;
import java.util.ArrayList;
import java.util.List;

/**
 * Answers a peer's request for decisions with a page from this replica's log. It may wait for the disk, so it runs on
 * the archive thread and not on the ordering thread.
 */
public final class DecisionServer {
    private final ReplicaHost host;

    public DecisionServer(ReplicaHost host) {
        this.host = host;
    }

    public void onFetch(int peer, FetchDecisions fetch) {
        List<Decision> page = new ArrayList<>();
        long bytes = 0;
        for (long instance = fetch.from(); instance <= fetch.through() && !Decisions.isFull(page, bytes); instance++) {
            Decision decision = host.storage().log().decision(instance);
            if (decision == null) {
                break;
            }
            bytes += decision.encodedBytes();
            page.add(decision);
        }
        host.network().send(peer, new Decisions(fetch.reader(), fetch.from(), page));
    }
}
