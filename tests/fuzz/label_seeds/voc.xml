<annotation><folder>f</folder><filename>a.jpg</filename><path>C:\a.jpg</path>
<size><width>80</width><height>100</height></size>
<object><name>car</name><difficult>1</difficult>
<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>60.5</ymax></bndbox></object></annotation>
