package io.quorate.sql.driver;

import io.quorate.sql.SqlService;

class PortableTransactionsTest extends TransactionsTest {
    @Override
    SqlService service() {
        return SqlService.portable();
    }
}
