<!-- For Xalan: a library's loans, grouped by branch and sorted by reader. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:key name="by-branch" match="loan" use="@branch"/>

  <xsl:template match="loans">
    <html><xsl:apply-templates select="branch"/></html>
  </xsl:template>

  <xsl:template match="branch">
    <xsl:variable name="loans" select="key('by-branch', @id)"/>
    <h1><xsl:value-of select="concat(., ' has ', count($loans[days > 21]), ' overdue')"/></h1>
    <ol><xsl:apply-templates select="$loans"><xsl:sort select="reader"/></xsl:apply-templates></ol>
  </xsl:template>

  <xsl:template match="loan">
    <li><xsl:value-of select="concat(substring-after(reader, ' '), ': ', format-number(days div 7, '0.0'))"/></li>
  </xsl:template>
</xsl:stylesheet>
