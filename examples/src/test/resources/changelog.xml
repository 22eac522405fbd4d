<databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog"
                   xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                   xsi:schemaLocation="http://www.liquibase.org/xml/ns/dbchangelog
                                       http://www.liquibase.org/xml/ns/dbchangelog/dbchangelog-latest.xsd">
  <changeSet id="1" author="test">
    <createSequence sequenceName="author_ids" startValue="10" incrementBy="5"/>
    <createTable tableName="author" remarks="Who wrote it">
      <column name="id" type="bigint" defaultValueSequenceNext="author_ids"><constraints primaryKey="true"/></column>
      <column name="code" type="uuid"/>
      <column name="alive" type="boolean" defaultValueBoolean="true"/>
    </createTable>
    <createTable tableName="book">
      <column name="id" type="int" autoIncrement="true"><constraints primaryKey="true"/></column>
      <column name="name" type="varchar(50)"><constraints nullable="false"/></column>
      <column name="author_id" type="bigint"/>
      <column name="added" type="datetime" defaultValueComputed="CURRENT_TIMESTAMP"/>
    </createTable>
    <addForeignKeyConstraint constraintName="written_by" baseTableName="book" baseColumnNames="author_id"
                             referencedTableName="author" referencedColumnNames="id" onDelete="CASCADE"/>
    <addUniqueConstraint constraintName="one_name" tableName="book" columnNames="name, author_id"/>
    <createIndex indexName="by_date" tableName="book"><column name="added"/></createIndex>
  </changeSet>
  <changeSet id="2" author="test">
    <preConditions>
      <tableExists tableName="book"/>
      <columnExists tableName="book" columnName="name"/>
      <sequenceExists sequenceName="author_ids"/>
      <indexExists indexName="by_date" tableName="book"/>
      <foreignKeyConstraintExists foreignKeyName="written_by" foreignKeyTableName="book"/>
      <uniqueConstraintExists constraintName="one_name" tableName="book"/>
      <not><tableExists tableName="reader"/></not>
    </preConditions>
    <insert tableName="author"><column name="alive" valueBoolean="false"/></insert>
    <insert tableName="book">
      <column name="name" value="It's here"/>
      <column name="author_id" valueComputed="(SELECT MAX(id) FROM author)"/>
    </insert>
    <modifyDataType tableName="book" columnName="name" newDataType="varchar(100)"/>
    <addNotNullConstraint tableName="book" columnName="author_id"/>
  </changeSet>
  <changeSet id="3" author="test">
    <renameColumn tableName="book" oldColumnName="name" newColumnName="title"/>
    <addColumn tableName="book"><column name="price" type="decimal(7,2)" defaultValueNumeric="0"/></addColumn>
    <createView viewName="titles">SELECT title FROM book</createView>
  </changeSet>
</databaseChangeLog>
